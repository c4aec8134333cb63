import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { createRuntime, loadCell, openConsole, simulate, standIn } from "../../../dist/src/index.js";
import { reins, scratch, start } from "../../cli/reins.ts";
import { answer, PATIENCE, STRETCH, served, stall, untilStatus } from "./clients.ts";

const summaryOf = (run: string) => JSON.parse(readFileSync(join(scratch, run, "summary.json"), "utf8"));
const statusOf = (pid?: number) => readFileSync(`/proc/${pid}/status`, "utf8");
const peakKbOf = (pid?: number) => Number(/VmHWM:\s+(\d+)/.exec(statusOf(pid))?.[1]);
const serverOf = (pid?: number) => Number(readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8"));

function hasEnded(pid: number) {
  try {
    return /State:\s+Z/.test(statusOf(pid));
  } catch {
    return true;
  }
}

const untilMoving = (url: string) => untilStatus(url, ({ state, endMs }) => state === "live" && endMs > 300);

vi.setConfig({ maxConcurrency: 3 });

describe.runIf(process.platform === "linux")("a console beside a run", { timeout: 120_000 }, () => {
  // This one keeps real time, so it goes alone. The others mostly wait.
  it("outlives the terminal's Ctrl-C, until the robot has stopped and the record is sealed", async () => {
    const { url, child, ended } = await served(["run", "follow", "--view", "--out", "interrupted"]);
    const server = serverOf(child.pid);
    await untilMoving(url);
    process.kill(server, "SIGINT");
    await untilMoving(url);
    child.kill("SIGINT");
    expect((await ended).code).toBe(1);
    expect([summaryOf("interrupted").outcome, hasEnded(server)]).toEqual(["held", true]);
  });

  it.concurrent("changes neither the commands nor the run's memory, whatever its clients do", async ({
    onTestFinished,
  }) => {
    const args = ["run", "follow", "--duration", "3", "--seed", "5"];
    const watched = async (out: string, meddle: (url: string) => Promise<void>) => {
      const { url, child, ended, printed } = await served(
        [...args, "--view", "--out", out],
        {},
        onTestFinished,
      );
      await meddle(url);
      await printed(/stays open/);
      const peakKb = peakKbOf(child.pid);
      await untilStatus(url, ({ state }) => state === "sealed");
      child.kill("SIGINT");
      expect((await ended).code).toBe(0);
      return { peakKb, ...summaryOf(out) };
    };
    const [plain, alone, pestered] = await Promise.all([
      reins(...args, "--json"),
      watched("alone", async () => undefined),
      watched("pestered", async (url) => {
        await untilMoving(url);
        for (let client = 0; client < 20; client++) {
          await stall(url, STRETCH, 1, onTestFinished);
          await stall(url, STRETCH, 200, onTestFinished);
          (await stall(url, STRETCH, 1, onTestFinished)).resetAndDestroy();
        }
      }),
    ]);
    const { commandHash } = JSON.parse(plain.stdout);
    expect([alone.commandHash, pestered.commandHash]).toEqual([commandHash, commandHash]);
    expect(pestered.peakKb / alone.peakKb).toBeLessThan(1.1);
  });

  it.concurrent("holds a watched run to wall time, and ends with it under --json though the server was killed", async ({
    onTestFinished,
  }) => {
    const { child, ended } = await served(
      ["run", "follow", "--duration", "2", "--view", "--json"],
      {},
      onTestFinished,
    );
    const startMs = performance.now();
    process.kill(serverOf(child.pid), "SIGKILL");
    const { code, stdout } = await ended;
    expect([code, JSON.parse(stdout).outcome]).toEqual([0, "running"]);
    expect(performance.now() - startMs).toBeGreaterThan(1900);
  });

  it.concurrent("follows another process's record until that is killed, which leaves no orphan", async ({
    onTestFinished,
  }) => {
    const writer = await served(
      ["run", "follow", "--duration", "600", "--view", "--out", "killed"],
      {},
      onTestFinished,
    );
    const server = serverOf(writer.child.pid);
    await untilMoving(writer.url);
    const { url } = await served(["view", "killed"], {}, onTestFinished);
    const { endMs: firstEndMs } = await answer(url, "/api/status");
    await untilStatus(url, ({ state, endMs }) => state === "live" && endMs > firstEndMs);
    writer.child.kill("SIGKILL");
    await vi.waitUntil(() => hasEnded(server), PATIENCE);
    await untilStatus(url, ({ state }) => state === "cut");
  });

  it.concurrent("`reins story --view` shows the story, and stays open until Ctrl-C", async ({
    onTestFinished,
  }) => {
    const { url, child, ended, printed } = await served(["story", "c41", "--view"], {}, onTestFinished);
    expect((await answer(url, "/api/run")).story).toMatchObject({ name: "c41", group: expect.any(String) });
    await printed(/stays open/);
    const { endMs } = await untilStatus(url, ({ state }) => state === "sealed");
    const { chunks } = await answer(url, `/api/stretch?fromMs=0&toMs=${endMs}&buckets=1&joint=0`);
    expect(chunks.map(({ verdict }) => verdict)).toContain("rejected");
    child.kill("SIGINT");
    expect(await ended).toMatchObject({ code: 0, stdout: expect.stringContaining("went as expected") });
  });

  it.concurrent("leaves no orphan when its host is killed as it starts", async () => {
    const { child } = start("src/cli/main.js", ["view"]);
    const server = await vi.waitUntil(() => serverOf(child.pid), { ...PATIENCE, interval: 5 });
    child.kill("SIGKILL");
    await vi.waitUntil(() => hasEnded(server), PATIENCE);
  });

  it.concurrent("can tell a writer that has nothing to write from a dead one", async () => {
    const [cell, record] = [await loadCell("follow"), join(scratch, "waiting")];
    const runtime = await createRuntime({ cell, robot: await simulate(cell), policy: standIn(cell), record });
    const times = new Set<number>();
    await vi.waitUntil(() => times.add(statSync(join(record, "record.mcap")).mtimeMs).size > 4, PATIENCE);
    await runtime.close();
  });

  it.concurrent("exits 2 before anything is recorded, on a taken port or a bad run", async () => {
    const taken = await openConsole();
    const port = new URL(taken.url).port;
    const cases = [
      [["run", "--view", "--port", port, "--out", "never"], "EADDRINUSE"],
      [["up", "--view", "--port", port, "--out", "never"], "EADDRINUSE"],
      [["run", "--port", port, "--out", "never"], "Add --view"],
      [["story", "--view"], "reins view"],
      [["view", "never"], "never"],
    ] as const;
    for (const [args, cause] of cases) {
      const { code, stderr } = await reins(...args);
      expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
    }
    await taken.close();
    expect(existsSync(join(scratch, "never"))).toBe(false);
  });
});
