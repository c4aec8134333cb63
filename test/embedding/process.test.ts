import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { describe, it } from "vitest";

/** The host must end by itself, and print its one JSON object and nothing else. */
async function reportOf(host) {
  const file = fileURLToPath(new URL(`hosts/${host}.mjs`, import.meta.url));
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ["--expose-gc", file], {
    timeout: 55_000,
  });
  if (stderr) throw new Error(`The host printed: ${stderr}`);
  return JSON.parse(stdout);
}

const withoutHeap = ({ heapMb: _, ...counts }) => counts;

describe.concurrent("in a host's process", () => {
  it("keeps no child, timer, listener or heap from 10 000 starts and stops", async ({ expect }) => {
    const { counts, holds } = await reportOf("cycles");
    expect(holds).toBe(10_000);
    expect(counts[1]).toMatchObject({ spawned: 10, children: 9, timers: 0 });
    expect(counts[1].subscriptions).toBeGreaterThan(0);
    expect(withoutHeap(counts[10_000])).toEqual(withoutHeap(counts[1]));
    expect(counts[10_000].heapMb - counts[1000].heapMb).toBeLessThan(5);
  });

  it("frees all that 300 closed runtimes held", async ({ expect }) => {
    const { counts, robotsKept } = await reportOf("many");
    expect(robotsKept).toBe(0);
    expect(withoutHeap(counts[300])).toEqual(withoutHeap(counts[0]));
    expect(counts[300].heapMb - counts[50].heapMb).toBeLessThan(5);
  });

  it("starts nothing and loads no MuJoCo on import, and never prints or takes a signal", async ({
    expect,
  }) => {
    const { before, imported, closed, outcome } = await reportOf("quiet");
    expect(before.hasMujoco).toBe(false);
    expect(imported).toEqual(before);
    expect(closed).toEqual({ ...before, hasMujoco: true });
    expect(outcome).toBe("estop");
  });
});
