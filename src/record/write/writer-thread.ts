import { futimesSync } from "node:fs";
import { deserialize } from "node:v8";
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { isLoaded } from "@foxglove/wasm-zstd";
import { TOPICS } from "../../../actors/packets.ts";
import { eventToJson } from "../format/event-codec.ts";
import { McapFile } from "./mcap-file.ts";
import type { Preamble } from "./preamble.ts";
import { Ring } from "./ring.ts";

export interface WriterData {
  readonly memory: SharedArrayBuffer;
  readonly fd: number;
  readonly spillFd: number;
  readonly preamble: Preamble;
}

/** The longest that a packet waits for the disk, and so about what a kill can cost. */
const FLUSH_EVERY_MS = 250;

/** Tells a reader that the writer lives, while the run waits for a policy or a simulator. */
function touch(): void {
  try {
    futimesSync(fd, new Date(), new Date());
  } catch {
    // Some disks keep no times, and that must not cost the record.
  }
}

function writeUntilClosed(ring: Ring, file: McapFile): void {
  const add = (channel: number, timeMs: number, payload: Uint8Array): void => {
    const encoded = TOPICS[channel] === "input" ? Buffer.from(eventToJson(deserialize(payload))) : payload;
    file.add(channel, timeMs, encoded);
  };
  while (!ring.closed) {
    ring.drain(add);
    file.flush();
    touch();
    ring.waitForBatch(FLUSH_EVERY_MS);
  }
  ring.drain(add);
  // The seal is posted before the ring is closed.
  file.finish(receiveMessageOnPort(parentPort as MessagePort)?.message);
}

const { memory, fd, spillFd, preamble }: WriterData = workerData;
const ring = new Ring(memory);
try {
  await isLoaded;
  writeUntilClosed(ring, new McapFile(fd, spillFd, preamble));
  ring.finish();
} catch (error) {
  ring.fail(`Writing the record failed: ${(error as Error).message}.`);
}
