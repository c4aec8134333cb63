import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Random } from "../../../actors/random.ts";
import { openRun } from "../../../src/check/motion/run.ts";
import { openRunView } from "../../../src/console/data/run-view.ts";
import { RUN_ROUTES } from "../../../src/console/server/questions.ts";
import {
  audit,
  createRuntime,
  describeExplanation,
  explainRun,
  exportTopic,
  loadCell,
  openRecord,
  replay,
  simulate,
  standIn,
} from "../../../src/index.ts";
import { MESSAGE_PREFIX_BYTES, RECORD_FILE, RECORD_PREFIX_BYTES } from "../../../src/record/format/layout.ts";
import { type Chunk, MCAP_MAGIC, type Metadata, Opcode } from "../../../src/record/format/mcap.ts";
import { parseRecord } from "../../../src/record/read/records.ts";
import { built, chunkWith, contentOf, fileOf, splitRecords } from "../mcap.ts";
import { mutateBytes, mutateJson, mutateOne, mutateText, pick } from "../mutate.ts";
import { drain, ENGINE_WORDS, type Target, type Trial } from "../target.ts";

/** A short run with chunks, a refusal and a stop in it. */
async function recordIn(folder: string): Promise<Buffer> {
  const cell = await loadCell("follow", { overrides: { robot: { rateHz: 100 } } });
  const runtime = await createRuntime({
    cell,
    robot: await simulate(cell),
    policy: standIn(cell),
    record: folder,
    faults: ["nan@0.1", "estop@0.4"],
  });
  await runtime.run({ durationS: 0.5 });
  await runtime.close();
  return readFileSync(join(folder, RECORD_FILE));
}

function mutateMessage(random: Random, message: Buffer): Buffer {
  const body = message.subarray(MESSAGE_PREFIX_BYTES);
  const isJson = body[0] === "{".charCodeAt(0);
  const changed = isJson ? Buffer.from(mutateJson(random, String(body))) : mutateBytes(random, body);
  const whole = Buffer.concat([message.subarray(0, MESSAGE_PREFIX_BYTES), changed]);
  whole.writeUInt32LE(whole.length - RECORD_PREFIX_BYTES, 1);
  return whole;
}

function mutateChunk(random: Random, record: Buffer): Buffer {
  const chunk = parseRecord(record) as Chunk;
  if (random.uniform() < 0.1) return chunkWith(chunk, mutateBytes(random, contentOf(chunk)));
  const messages = splitRecords(contentOf(chunk));
  // By channel first, since ticks far outnumber events.
  const channelOf = (message: Buffer): number => message[RECORD_PREFIX_BYTES];
  const channel = pick(random, [...new Set(messages.map(channelOf))]);
  const chosen = pick(
    random,
    messages.filter((message) => channelOf(message) === channel),
  );
  return chunkWith(
    chunk,
    Buffer.concat(messages.with(messages.indexOf(chosen), mutateMessage(random, chosen))),
  );
}

function mutateMetadata(random: Random, record: Buffer): Buffer {
  const { name, metadata } = parseRecord(record) as Metadata;
  const [key, json] = pick(
    random,
    [...metadata].filter(([, text]) => text.startsWith("{")),
  );
  return built((builder) =>
    builder.writeMetadata({ name, metadata: metadata.set(key, mutateJson(random, json)) }),
  );
}

/** The file with one part changed, and every checksum good. */
function forged(random: Random, file: Buffer): Buffer {
  const records = splitRecords(file.subarray(MCAP_MAGIC.length, -MCAP_MAGIC.length));
  const end = records.findIndex(([opcode]) => opcode === Opcode.DATA_END);
  const [data, index] = [records.slice(0, end), records.slice(end + 1, -1)];
  const roll = random.uniform();
  if (roll < 0.1)
    return fileOf(data, Buffer.concat(mutateOne(random, index, (one) => mutateBytes(random, one))));
  if (roll < 0.2) return fileOf(mutateOne(random, data, (one) => mutateBytes(random, one)));
  const [opcode, mutate] = roll < 0.6 ? [Opcode.CHUNK, mutateChunk] : [Opcode.METADATA, mutateMetadata];
  const chosen = pick(
    random,
    data.filter((record) => record[0] === opcode),
  );
  return fileOf(data.with(data.indexOf(chosen), mutate(random, chosen)));
}

const QUERY = "fromMs=0&toMs=500&buckets=20&joint=0&t=250";

async function askConsole(run: string, query = QUERY): Promise<void> {
  const view = await openRunView(run);
  try {
    for (const ask of RUN_ROUTES.values()) JSON.stringify(await ask(view, new URLSearchParams(query)));
  } finally {
    view.close();
  }
}

function forgedFor(share: number, read: (run: string, random: Random) => Promise<unknown>): Target {
  const open = async (folder: string): Promise<Trial> => {
    const file = await recordIn(folder);
    return (random) => {
      writeFileSync(join(folder, RECORD_FILE), forged(random, file));
      return read(folder, random);
    };
  };
  return { share, open };
}

/** With no checksum repaired, a record that calls itself complete has the packets that were written. */
async function damaged(folder: string): Promise<Trial> {
  const file = await recordIn(folder);
  const packets = await drain((await openRecord(folder)).messages());
  return async (random) => {
    writeFileSync(join(folder, RECORD_FILE), mutateBytes(random, file));
    const record = await openRecord(folder);
    const found = await drain(record.messages());
    if (record.complete) assert.deepEqual(found, packets);
    else assert(record.problem);
  };
}

async function queries(folder: string): Promise<Trial> {
  await recordIn(folder);
  return (random) => askConsole(folder, mutateText(random, QUERY));
}

async function exported(run: string, random: Random): Promise<void> {
  const lines = exportTopic(run, pick(random, ["state", "command", "input"]));
  await drain(lines);
  assert.doesNotMatch(lines.problem ?? "", ENGINE_WORDS);
}

async function checkRun(run: string): Promise<unknown> {
  return drain((await openRun(run, (await openRecord(run)).header.cell)).pieces());
}

export const recordTargets: Record<string, Target> = {
  record: { share: 0.1, open: damaged },
  export: forgedFor(0.05, exported),
  explain: forgedFor(0.1, async (run) => describeExplanation(await explainRun(run))),
  audit: forgedFor(0.05, audit),
  replay: forgedFor(0.05, (run) => replay(run)),
  "check-run": forgedFor(0.05, checkRun),
  console: forgedFor(0.05, (run) => askConsole(run)),
  "console-query": { share: 0.02, open: queries },
};
