/** About ten seconds of a seven-joint arm at 1 kHz. */
export const RING_BYTES = 8 << 20;
/** The writer is woken for each batch of this size, and otherwise by its own timeout. */
const BATCH_BYTES = 128 << 10;

// Slots of the control block. The two threads' offsets are on different cache lines.
const HEAD = 0;
const BELL = 1;
const CLOSED = 2;
const FAILURE_LENGTH = 3;
const FINISHED = 4;
const TAIL = 16;
const CONTROL_SLOTS = 32;
const FAILURE_BYTES = 1024;

// A frame is its payload's length, its channel, its time, then the payload.
const CHANNEL_AT = 4;
const TIME_AT = 8;
const FRAME_PREFIX_BYTES = 16;
/** In place of a length: the next frame is at the start. */
const WRAPPED = -1;

export type FrameListener = (channel: number, timeMs: number, payload: Uint8Array) => void;

/** A bounded queue of frames from one thread to another. Neither side needs its event loop. */
export class Ring {
  readonly bytes: Buffer;
  private readonly view: DataView;
  private readonly control: Int32Array;
  private readonly failureText: Buffer;
  private unannouncedBytes = 0;
  private heardBell = 0;

  constructor(readonly memory = new SharedArrayBuffer(RING_BYTES + CONTROL_SLOTS * 4 + FAILURE_BYTES)) {
    this.bytes = Buffer.from(memory, 0, RING_BYTES);
    this.view = new DataView(memory, 0, RING_BYTES);
    this.control = new Int32Array(memory, RING_BYTES, CONTROL_SLOTS);
    this.failureText = Buffer.from(memory, RING_BYTES + CONTROL_SLOTS * 4);
  }

  /** Moves whenever the consumer takes a frame. */
  get tail(): number {
    return Atomics.load(this.control, TAIL);
  }

  get usedBytes(): number {
    return (Atomics.load(this.control, HEAD) - this.tail + RING_BYTES) % RING_BYTES;
  }

  get closed(): boolean {
    return Atomics.load(this.control, CLOSED) === 1;
  }

  /** Whether the consumer has done all its work. */
  get finished(): boolean {
    return Atomics.load(this.control, FINISHED) === 1;
  }

  /** Why the consumer gave up. */
  get failure(): string | null {
    const length = Atomics.load(this.control, FAILURE_LENGTH);
    return length === 0 ? null : this.failureText.toString("utf8", 0, length);
  }

  /** Where in `bytes` a payload of up to `maxBytes` may go, or -1 when there is no room. */
  reserve(maxBytes: number): number {
    const head = this.control[HEAD];
    const { tail } = this;
    // The second prefix leaves room for a wrap mark, and keeps the head from meeting the tail.
    const needed = maxBytes + 2 * FRAME_PREFIX_BYTES;
    if (head + needed <= (head < tail ? tail : RING_BYTES)) return head + FRAME_PREFIX_BYTES;
    if (head < tail || needed > tail) return -1;
    this.view.setInt32(head, WRAPPED, true);
    Atomics.store(this.control, HEAD, 0);
    return FRAME_PREFIX_BYTES;
  }

  /** Publishes the payload that was put where `reserve` said. */
  commit(channel: number, stamp: { readonly t: number }, length: number): void {
    const head = this.control[HEAD];
    this.view.setInt32(head, length, true);
    this.view.setInt32(head + CHANNEL_AT, channel, true);
    this.view.setFloat64(head + TIME_AT, stamp.t, true);
    Atomics.store(this.control, HEAD, head + FRAME_PREFIX_BYTES + length);
    this.unannouncedBytes += length;
    if (this.unannouncedBytes >= BATCH_BYTES) this.wakeConsumer();
  }

  close(): void {
    Atomics.store(this.control, CLOSED, 1);
    this.wakeConsumer();
  }

  waitForBatch(timeoutMs: number): void {
    Atomics.wait(this.control, BELL, this.heardBell, timeoutMs);
    this.heardBell = Atomics.load(this.control, BELL);
  }

  /** Takes every frame published so far. A payload is valid only during its call. */
  drain(listener: FrameListener): void {
    const head = Atomics.load(this.control, HEAD);
    let tail = this.control[TAIL];
    while (tail !== head) {
      const length = this.view.getInt32(tail, true);
      if (length !== WRAPPED) {
        const payload = new Uint8Array(this.memory, tail + FRAME_PREFIX_BYTES, length);
        listener(
          this.view.getInt32(tail + CHANNEL_AT, true),
          this.view.getFloat64(tail + TIME_AT, true),
          payload,
        );
      }
      tail = length === WRAPPED ? 0 : tail + FRAME_PREFIX_BYTES + length;
      Atomics.store(this.control, TAIL, tail);
    }
  }

  finish(): void {
    Atomics.store(this.control, FINISHED, 1);
  }

  fail(why: string): void {
    Atomics.store(this.control, FAILURE_LENGTH, this.failureText.write(why));
  }

  private wakeConsumer(): void {
    this.unannouncedBytes = 0;
    Atomics.add(this.control, BELL, 1);
    Atomics.notify(this.control, BELL);
  }
}
