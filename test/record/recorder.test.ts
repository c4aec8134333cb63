import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import type { Worker } from "node:worker_threads";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { z } from "zod";
import { InputError } from "../../src/errors.ts";
import { eventToJson } from "../../src/record/format/event-codec.ts";
import { JSON_SCHEMAS } from "../../src/record/format/json-schemas.ts";
import type { Message } from "../../src/record/reader.ts";
import { openRecorder } from "../../src/record/recorder.ts";
import { arrival, command, header, readAll, record, sampleRun, scratchFolder, state } from "./packets.ts";

/** `fileLimit` is the shell's `ulimit -f`, past which writes fail as on a full disk. */
function startHost(folder: string, fileLimit: string): ChildProcessWithoutNullStreams {
  const job = JSON.stringify({ folder, header, state: state(0).packet });
  const host = [process.execPath, join(import.meta.dirname, "writing-host.mjs"), job];
  const child = spawn("sh", ["-c", `ulimit -f ${fileLimit} && exec "$@"`, "sh", ...host]);
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

describe("a record", () => {
  it("gives back every packet exactly and in order, with its header and summary", async () => {
    const written = sampleRun(300);
    const file = await record(written, { outcome: "running" });
    const { opened, messages } = await readAll(dirname(file));
    expect(messages).toStrictEqual(written);
    expect(opened).toMatchObject({ complete: true, problem: null, summary: { outcome: "running" } });
    expect(opened.header).toEqual({ ...header, cell: { ...header.cell, folder: "", bringup: undefined } });
    expect(readFileSync(file).includes(header.cell.folder)).toBe(false);
    expect(readdirSync(dirname(file))).toEqual(["record.mcap"]);
  });

  it("loses nothing when a run that waits for it goes round the ring", async () => {
    const actions = new Float64Array(7000).fill(0.5);
    const written = sampleRun(12_000).flatMap<Message>((message) =>
      message.topic === "chunk" ? [message, arrival(message.packet.t, { actions })] : message,
    );
    const { opened, messages } = await readAll(await record(written));
    expect(opened.complete).toBe(true);
    expect(messages).toHaveLength(written.length);
    expect(messages.findIndex((message, index) => !isDeepStrictEqual(message, written[index]))).toBe(-1);
  });

  it("may be empty", async () => {
    expect(await readAll(await record([]))).toMatchObject({ messages: [], opened: { complete: true } });
  });

  it("has JSON schemas that fit its messages", () => {
    for (const { topic, packet } of sampleRun(60)) {
      if (topic === "state" || topic === "command" || topic === "contact") continue;
      const schema = z.fromJSONSchema(JSON_SCHEMAS[topic]);
      const json = JSON.parse(eventToJson(packet));
      expect(schema.safeParse(json).error).toBeUndefined();
      expect(schema.safeParse({ ...json, t: "now" }).success).toBe(false);
    }
  });
});

describe("opening a recorder", () => {
  it.each(["record.mcap", "summary.json"])("never overwrites a run that left %s", async (name) => {
    const folder = scratchFolder();
    writeFileSync(join(folder, name), "earlier");
    const opening = openRecorder(folder, header);
    await expect(opening).rejects.toThrow(InputError);
    await expect(opening).rejects.toThrow(`${name} already exists`);
    expect(readdirSync(folder)).toEqual([name]);
    expect(readFileSync(join(folder, name), "utf8")).toBe("earlier");
  });

  it("makes nested folders, and names one that it cannot make", async () => {
    const folder = join(scratchFolder(), "runs");
    await (await openRecorder(join(folder, "today", "1"), header)).seal({});
    writeFileSync(join(folder, "file"), "");
    const opening = openRecorder(join(folder, "file"), header);
    await expect(opening).rejects.toThrow(InputError);
    await expect(opening).rejects.toThrow(/file: cannot write a record there .*Choose a folder/);
  });
});

describe("a recorder in trouble", () => {
  it("reports a full ring, records again once there is room, and marks the record", async () => {
    const recorder = await openRecorder(scratchFolder(), header);
    const { packet } = arrival(0, { actions: new Float64Array(100_000) });
    for (let count = 0; count < 1000 && recorder.lost === null; count++) recorder.write("input", packet);
    expect(recorder.lost).toMatch(/buffer is full/);
    await expect
      .poll(
        async () => {
          recorder.write("command", command(1).packet);
          return (await readAll(recorder.file, ["command"])).messages.length;
        },
        { timeout: 10_000 },
      )
      .toBeGreaterThan(0);
    await recorder.seal({ outcome: "held" });
    const { opened } = await readAll(recorder.file, []);
    expect(opened).toMatchObject({ complete: false, summary: { outcome: "held" } });
    expect(opened.problem).toMatch(/Packets were lost.*buffer is full/);
  });

  it("drops a packet that is too large, without throwing or harming the next", async () => {
    const recorder = await openRecorder(scratchFolder(), header);
    recorder.write("command", command(0, { chunkId: "x".repeat(70_000) }).packet);
    recorder.write("command", command(1).packet);
    await recorder.seal({});
    expect(recorder.lost).toMatch(/command packet .* too large/);
    expect((await readAll(recorder.file)).messages).toEqual([command(1)]);
  });

  it("reports a dead thread, and still seals", async () => {
    const started = once(process, "worker");
    const recorder = await openRecorder(scratchFolder(), header);
    const [writer] = (await started) as [Worker];
    await writer.terminate();
    await recorder.seal({});
    expect(recorder.lost).toMatch(/thread/);
    expect((await readAll(recorder.file)).opened.complete).toBe(false);
  });

  it("notices a dead thread without returning to the event loop", async () => {
    const started = once(process, "worker");
    const recorder = await openRecorder(scratchFolder(), header);
    const [writer] = (await started) as [Worker];
    const ended = writer.terminate();
    vi.useFakeTimers({ toFake: ["performance"] });
    onTestFinished(() => void vi.useRealTimers());
    for (let t = 0; t < 6000 && recorder.lost === null; t += 10) {
      recorder.write("command", command(t).packet);
      recorder.write("state", state(t).packet);
      vi.advanceTimersByTime(10);
    }
    expect(performance.now()).toBeGreaterThan(5000);
    expect(recorder.lost).toMatch(/Nothing was written for 5 s/);
    await ended;
  });

  it("tells a worker that never yields of a full disk, and the record opens", async () => {
    const folder = scratchFolder();
    expect(await text(startHost(folder, "160").stderr)).toMatch(/^Writing the record failed: EFBIG/);
    const { opened, messages } = await readAll(folder);
    expect(messages.length).toBeGreaterThan(0);
    expect(opened).toMatchObject({ complete: false, problem: expect.stringMatching(/cut short/) });
  });

  it("keeps all but the last second when the process is killed", async () => {
    const folder = scratchFolder();
    const host = startHost(folder, "unlimited");
    await once(host.stdout, "data");
    const killedAt = Date.now();
    host.kill("SIGKILL");
    await once(host, "exit");
    const { opened, messages } = await readAll(folder);
    expect(opened).toMatchObject({ complete: false, summary: null });
    expect(messages.map(({ packet }) => packet.cycle)).toEqual([...messages.keys()]);
    expect(messages.at(-1)?.packet.eventT).toBeGreaterThan(killedAt - 1000);
    expect(readdirSync(folder)).toEqual(["record.mcap"]);
  });
});
