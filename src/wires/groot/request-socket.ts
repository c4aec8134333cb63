import { connect, type Socket } from "node:net";
import type { Address } from "../address.ts";
import { closedByServer, lost, Mailbox } from "../mailbox.ts";
import { tooLarge } from "../wire.ts";

const [MORE, LONG, COMMAND] = [1, 2, 4];
const GREETING_BYTES = 64;
const GREETING = Buffer.from("\xff\0\0\0\0\0\0\0\0\x7f\x03\0NULL".padEnd(GREETING_BYTES, "\0"), "latin1");
const READY = Buffer.from("\x05READY\x0bSocket-Type\0\0\0\x03REQ", "latin1");
const [PING, PONG] = [Buffer.from("\x04PING"), Buffer.from("\x04PONG")];
/** A ping's time to live comes first, and then the context that its pong repeats. */
const PING_CONTEXT = { start: PING.length + 2, end: PING.length + 18 };

function frame(flags: number, body: Buffer): Buffer {
  if (body.length < 256) return Buffer.concat([Buffer.from([flags, body.length]), body]);
  const head = Buffer.alloc(9, flags | LONG);
  head.writeBigUInt64BE(BigInt(body.length), 1);
  return Buffer.concat([head, body]);
}

function notZeromq(): Error {
  return new Error("it does not speak as a ZeroMQ reply socket does");
}

/**
 * A ZeroMQ REQ socket (ZMTP 3.0, no security). The ZeroMQ library is not used, because it buffers a message of many
 * frames without a bound, and hides a refused or lost connection behind its own retries.
 */
export class RequestSocket {
  private readonly socket: Socket;
  private readonly mailbox = new Mailbox(() => this.socket.destroy());
  private readonly reader = this.read();
  private wanted = this.reader.next().value;

  constructor(private readonly address: Address) {
    this.socket = connect({ host: address.host, port: address.port, noDelay: true });
    this.socket.on("error", (error) => this.mailbox.fail(lost(error)));
    this.socket.on("close", () => this.mailbox.fail(closedByServer()));
    this.socket.on("readable", () => this.pull());
    this.socket.write(GREETING);
  }

  /** Resolves once the server has said that it is ready. Call it once, before any request. */
  async opened(signal: AbortSignal): Promise<void> {
    await this.mailbox.next(signal);
  }

  request(message: Buffer, signal: AbortSignal): Promise<Buffer> {
    this.socket.write(Buffer.concat([frame(MORE, Buffer.alloc(0)), frame(0, message)]));
    return this.mailbox.next(signal);
  }

  close(): void {
    this.mailbox.fail();
  }

  private pull(): void {
    try {
      while (!this.socket.destroyed) {
        const bytes: Buffer | null = this.socket.read(this.wanted);
        if (!bytes) return;
        if (bytes.length < this.wanted) throw closedByServer();
        this.wanted = this.reader.next(bytes).value;
      }
    } catch (error) {
      this.mailbox.fail(error as Error);
    }
  }

  /** Yields how many bytes it needs next. */
  private *read(): Generator<number, never, Buffer> {
    if ((yield 1)[0] !== GREETING[0]) throw notZeromq();
    if ((yield GREETING_BYTES - 1).toString("latin1", 11, 16) !== "NULL\0") throw notZeromq();
    this.socket.write(frame(COMMAND, READY));
    this.mailbox.put(yield* this.frame(COMMAND));
    while (true) {
      if ((yield* this.frame(MORE)).length > 0) throw notZeromq();
      this.mailbox.put(yield* this.frame(0));
    }
  }

  private *frame(kind: number): Generator<number, Buffer, Buffer> {
    while (true) {
      const [flags] = yield 1;
      if ((flags & ~LONG) === kind) return yield* this.body(flags);
      if (flags !== COMMAND) throw notZeromq();
      this.answerPing(yield* this.body(flags));
    }
  }

  /** Pings belong to ZMTP 3.1, but a libzmq server with heartbeats sends them to any peer. */
  private answerPing(command: Buffer): void {
    if (!command.subarray(0, PING.length).equals(PING)) throw notZeromq();
    // Any traffic counts as an answer, so pongs need not pile up behind what is unsent.
    if (this.socket.writableLength > 0) return;
    const context = command.subarray(PING_CONTEXT.start, PING_CONTEXT.end);
    this.socket.write(frame(COMMAND, Buffer.concat([PONG, context])));
  }

  private *body(flags: number): Generator<number, Buffer, Buffer> {
    const length = flags & LONG ? Number((yield 8).readBigUInt64BE()) : (yield 1)[0];
    if (length > this.address.maxReplyBytes) throw tooLarge(this.address);
    return length === 0 ? Buffer.alloc(0) : yield length;
  }
}
