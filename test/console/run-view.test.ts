import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { explainRun, InputError } from "../../dist/src/index.js";
import { CHARTS } from "../../machines/routing.ts";
import { Bands } from "../../src/console/data/bands.ts";
import { Lane } from "../../src/console/data/lane.ts";
import { Overview } from "../../src/console/data/overview.ts";
import { SERIES } from "../../src/console/protocol.ts";
import { scratchFolder } from "../record/packets.ts";
import { everyTick, exported, play, view } from "./runs.ts";

let run: string;
let bytes: Buffer;
let commands: Awaited<ReturnType<typeof exported>>;
beforeAll(async () => {
  run = await play("c41");
  bytes = readFileSync(join(run, "record.mcap"));
  commands = await exported(run, "command");
});

function fileOf(content: Buffer) {
  const file = join(scratchFolder(), "record.mcap");
  writeFileSync(file, content);
  return file;
}

describe("the view of a sealed run", () => {
  it("plots every tick as it was recorded", async () => {
    const opened = await view(run);
    const status = await opened.status();
    expect(status).toMatchObject({ state: "sealed", endMs: commands.at(-1).t, readShare: 1, problem: null });
    const { t, series } = await opened.stretch(everyTick(status.endMs, 2));
    const states = await exported(run, "state");
    expect(t).toEqual(commands.map((command) => command.t));
    expect(series.sent?.max).toEqual(commands.map(({ sent }) => sent[2]));
    expect(series.proposed?.min).toEqual(commands.map(({ proposed }) => proposed?.[2] ?? null));
    expect(series.measured?.min).toEqual(states.map(({ q }) => q[2]));
    const contacts = new Map((await exported(run, "contact")).map((contact) => [contact.t, contact]));
    expect(contacts.size).toBeGreaterThan(0);
    for (const [at, state] of states.slice(0, -1).entries()) {
      const wrench = contacts.get(state.t)?.filtered ?? state.wrench;
      expect(series.forceN?.max[at] ?? 0).toBeCloseTo(Math.hypot(...(wrench ?? []).slice(0, 3)), 9);
      expect(series.forceBoundN?.max[at] !== null).toBe(contacts.has(state.t));
    }
  });

  it("keeps each gap between holders, and C41 from its observation to its three reasons", async () => {
    const stretch = await (await view(run)).stretch({ ...everyTick(5000), buckets: 10 });
    const changes = commands.filter(({ holder }, at) => holder !== commands[at - 1]?.holder);
    expect(stretch.holders.map(({ label, fromMs }) => [label, fromMs])).toEqual(
      changes.map(({ holder, t }) => [holder, t]),
    );
    const { eventT, t } = (await exported(run, "chunk")).find(({ chunkId }) => chunkId === "C41");
    expect(stretch.chunks.find(({ chunkId }) => chunkId === "C41")).toMatchObject({
      observedMs: eventT,
      verdictMs: t,
      reasons: expect.arrayContaining(["PHASE_MISMATCH", "STATE_DIVERGED", "OLD_QUEUE_EPOCH"]),
    });
    expect(stretch.omitted).toBe(0);
  });

  it("gives each chart's last transition, and draws the rejected path that no command holds", async () => {
    const opened = await view(run);
    const { t } = (await exported(run, "chunk")).find(({ chunkId }) => chunkId === "C41");
    const moment = await opened.moment(t + 0.5);
    const transitions = await exported(run, "transition");
    for (const chart of CHARTS) {
      const last = transitions.findLast((packet) => packet.machine === chart && packet.t <= t) ?? null;
      expect(moment.charts[chart]).toEqual({ last, path: last?.toPath ?? opened.info.charts[chart].initial });
    }
    const inputs = await exported(run, "input");
    const { envelope } = inputs.find(({ input }) => input.envelope?.chunkId === "C41").input;
    expect(moment.t).toBe(t);
    expect(moment.proposedPath.at(-1)).toHaveLength(envelope.count + 1);
    const [{ tool }] = await exported(run, "state");
    for (const axis of [0, 1, 2]) expect(moment.sentPath[0][0][axis]).toBeCloseTo(tool[axis], 3);
  });

  it.each([
    { fromMs: Number.NaN },
    { toMs: Infinity },
    { fromMs: 11 },
    { buckets: 1e9 },
    { buckets: 0 },
    { joint: 99 },
    { joint: 0.5 },
  ])("refuses a stretch with %o", async (wrong) => {
    await expect((await view(run)).stretch({ ...everyTick(10), ...wrong })).rejects.toThrow(InputError);
  });
});

describe("the view of a record that is not whole", () => {
  it("shows a cut file up to its last whole chunk", async () => {
    const file = fileOf(bytes.subarray(0, bytes.length >> 1));
    const opened = await view(file);
    const status = await opened.status();
    expect(status).toMatchObject({ state: "cut", outcome: null, problem: (await explainRun(file)).problem });
    const { t } = await opened.stretch(everyTick(5000));
    expect(t.length).toBeGreaterThan(100);
    expect(t).toEqual((await exported(file, "command")).map((command) => command.t));
  });

  it("follows a growing file, wherever the writer has got to, until it is the sealed one", async () => {
    const start = bytes.indexOf("reins.header") + 30_000;
    const file = fileOf(bytes.subarray(0, start));
    const opened = await view(file, () => true);
    for (let at = start; at < bytes.length; at += 50_001) {
      const status = await opened.status();
      expect(status).toMatchObject({ state: "live", problem: null });
      expect((await opened.moment(1e6)).t).toBeGreaterThanOrEqual(status.endMs - 1);
      appendFileSync(file, bytes.subarray(at, at + 50_001));
    }
    const sealed = await view(run);
    expect(await opened.status()).toEqual(await sealed.status());
    expect(await opened.stretch(everyTick(5000))).toEqual(await sealed.stretch(everyTick(5000)));
  });

  it("leaves a hole for a damaged chunk, and says so", async () => {
    const damaged = Buffer.from(bytes);
    const second = bytes.indexOf("zstd", bytes.indexOf("zstd", bytes.indexOf("reins.header")) + 1);
    damaged.fill(7, second + 500, second + 600);
    const file = fileOf(damaged);
    const opened = await view(file);
    expect((await opened.status()).problem).toMatch(/^A damaged chunk was skipped/);
    expect((await explainRun(file)).problem).toMatch(/does not match its checksum/);
    const { t, series } = await opened.stretch(everyTick(5000));
    const left = (await exported(file, "command")).map((command) => command.t);
    expect(left.length).toBeLessThan(commands.length);
    expect(t.filter((_, at) => series.sent?.min[at] !== null)).toEqual(left);
    expect(t).toHaveLength(left.length + 1);
  });
});

describe("what is kept of a long run", () => {
  it("thins a crowded lane, keeps its rejections and counts the rest", () => {
    const lane = new Lane<number>();
    for (let t = 0; t < 50_000; t++) lane.add(t, t, t, t % 10_000 === 7);
    const { items, omitted } = lane.between(0, 50_000);
    expect(items.length).toBeLessThanOrEqual(1000);
    expect(items.length + omitted).toBe(50_000);
    expect(items.filter(({ isUrgent }) => isUrgent)).toHaveLength(5);
  });

  it("keeps a spike of one tick through ten hours", () => {
    const overview = new Overview(["joint"]);
    const row = new Float64Array(SERIES.length).fill(Number.NaN);
    for (let t = 0; t < 36e6; t += 5000) overview.add(t, row.fill(t === 10_000 ? 9 : 1, 1, 2));
    const bands = new Bands({ fromMs: 0, toMs: 36e6, buckets: 3, joint: 0 });
    overview.fill(bands);
    expect(bands.reply(0).series).toEqual({ sent: { min: [1, 1, 1], max: [9, 1, 1] } });
  });
});
