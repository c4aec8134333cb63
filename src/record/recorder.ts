import { closeSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { serialize } from "node:v8";
import { Worker } from "node:worker_threads";
import {
  type CommandPacket,
  type ContactPacket,
  type Stamp,
  type StatePacket,
  TOPICS,
  type Topic,
  type Topics,
} from "../../actors/packets.ts";
import type { Recorder } from "../../actors/ports.ts";
import { eventToJson } from "./format/event-codec.ts";
import { isTickTopic, RECORD_FILE, type RecordHeader, type TickTopic } from "./format/layout.ts";
import { ProtobufWriter } from "./format/protobuf.ts";
import { writeCommand, writeContact, writeState } from "./format/tick-codec.ts";
import { createFiles } from "./write/create-files.ts";
import { buildPreamble } from "./write/preamble.ts";
import { RING_BYTES, Ring } from "./write/ring.ts";
import { MAX_STALL_MS, StallWatch } from "./write/stall-watch.ts";
import type { WriterData } from "./write/writer-thread.ts";

export type { RecordHeader };

export interface FileRecorder extends Recorder {
  readonly file: string;
  /** Completes the file and ends the thread. A disk error does not throw: check `lost` afterwards. */
  seal(summary: object): Promise<void>;
}

const MAX_TICK_PACKET_BYTES = 64 << 10;
const BEHIND_BYTES = RING_BYTES / 2;
/** How long `catchUp` and `seal` wait for a disk that does not answer. */
const MAX_WAIT_MS = 10_000;
const RING_FULL = "The record's buffer is full: packets come faster than the disk takes them.";
const STALLED = `Nothing was written for ${MAX_STALL_MS / 1000} s: the disk hangs or the record's thread is dead.`;

function startWriter(workerData: WriterData): Worker {
  return new Worker(createRequire(import.meta.url).resolve("#built/src/record/write/writer-thread"), {
    workerData,
    // The host's flags, such as --eval or a loader, are not meant for this thread.
    execArgv: [],
    // Left alone, the young generation grows for the first minutes of a run.
    resourceLimits: { maxYoungGenerationSizeMb: 2, maxOldGenerationSizeMb: 128 },
  });
}

class ThreadRecorder implements FileRecorder {
  private readonly ring = new Ring();
  private readonly protobuf = new ProtobufWriter(this.ring.bytes);
  private readonly stallWatch = new StallWatch(this.ring);
  private readonly writer: Worker;
  private writing = true;
  private firstLoss: string | null = null;
  private sealed: Promise<void> | null = null;

  constructor(
    readonly file: string,
    header: RecordHeader,
  ) {
    const preamble = buildPreamble(header);
    const files = createFiles(file, preamble);
    this.writer = startWriter({ ...files, preamble, memory: this.ring.memory });
    this.writer.on("error", (error) => this.lose(`The record's thread died: ${error.message}.`));
    this.writer.on("exit", () => this.onWriterExit([files.fd, files.spillFd]));
    this.writer.unref();
  }

  get lost(): string | null {
    this.firstLoss ??= this.ring.failure;
    return this.firstLoss;
  }

  get behind(): boolean {
    return this.ring.usedBytes > BEHIND_BYTES && this.lost === null;
  }

  write<Name extends Topic>(topic: Name, packet: Topics[Name]): void {
    if (this.sealed !== null) return;
    try {
      if (isTickTopic(topic)) this.writeTick(topic, packet);
      else this.writeEvent(topic, packet);
    } catch (error) {
      this.lose(`A ${topic} packet could not be recorded: ${(error as Error).message}.`);
    }
  }

  catchUp(): Promise<void> {
    return this.waitWhile(() => this.behind);
  }

  seal(summary: object): Promise<void> {
    this.sealed ??= this.finish(summary);
    return this.sealed;
  }

  private writeTick(topic: TickTopic, packet: Stamp): void {
    const start = this.reserve(MAX_TICK_PACKET_BYTES);
    if (start < 0) return;
    this.protobuf.moveTo(start, start + MAX_TICK_PACKET_BYTES);
    if (topic === "state") writeState(this.protobuf, packet as StatePacket);
    else if (topic === "command") writeCommand(this.protobuf, packet as CommandPacket);
    else writeContact(this.protobuf, packet as ContactPacket);
    this.ring.commit(TOPICS.indexOf(topic), packet, this.protobuf.at - start);
  }

  /** An input is only copied, since printing a chunk's numbers is slow. For the rest JSON is the quicker. */
  private writeEvent(topic: Topic, packet: Stamp): void {
    const copy = topic === "input" ? serialize(packet) : Buffer.from(eventToJson(packet));
    const start = this.reserve(copy.length);
    if (start < 0) return;
    this.ring.bytes.set(copy, start);
    this.ring.commit(TOPICS.indexOf(topic), packet, copy.length);
  }

  private reserve(maxBytes: number): number {
    const start = this.ring.reserve(maxBytes);
    if (start < 0) this.lose(RING_FULL);
    if (this.stallWatch.isStalledAfterPacket()) this.lose(STALLED);
    return start;
  }

  private async finish(summary: object): Promise<void> {
    const seal = new Map([["summary", JSON.stringify(summary)]]);
    if (this.lost !== null) seal.set("lost", this.lost);
    this.writer.postMessage(seal);
    this.ring.close();
    await this.waitWhile(() => this.writing);
  }

  private async waitWhile(isBusy: () => boolean): Promise<void> {
    const deadlineMs = performance.now() + MAX_WAIT_MS;
    while (isBusy() && performance.now() < deadlineMs) await sleep(1);
    if (isBusy()) this.lose(`The disk did not take the record within ${MAX_WAIT_MS / 1000} s.`);
  }

  private onWriterExit(fds: readonly number[]): void {
    this.writing = false;
    if (!this.ring.finished) this.lose("The record's thread was ended.");
    for (const fd of fds) {
      try {
        closeSync(fd);
      } catch (error) {
        this.lose(`Closing the record failed: ${(error as Error).message}.`);
      }
    }
  }

  private lose(why: string): void {
    this.firstLoss = this.lost ?? why;
  }
}

/** Starts `record.mcap` in `folder`. Packets may be written at once: they wait in memory for the thread. */
export async function openRecorder(folder: string, header: RecordHeader): Promise<FileRecorder> {
  return new ThreadRecorder(join(folder, RECORD_FILE), header);
}
