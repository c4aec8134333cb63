import { expect } from "vitest";
import { loadCell } from "../../../src/index.ts";
import { key, newCell, sign } from "../../trial/desk.ts";
import { eventually, launch } from "./rig.ts";

export const TTL_MS = 400;

/** A runtime's process, under a signed card unless `hasCard` is false. Its policy turns the waist at 0.3 rad/s. */
export async function startRuntime(url, { robot = {}, hasCard = true, ...options } = {}) {
  const overrides = { robot: { rateHz: 50, leaseTtlMs: TTL_MS, lagMs: 100, maxStateAgeMs: 300, ...robot } };
  const { card } = await sign(newCell(await loadCell("follow", { overrides })));
  const trial = hasCard ? { card, trustedKeys: [key.pem] } : undefined;
  const made = launch(process.execPath, [
    "runtime.mjs",
    JSON.stringify({ url, overrides, trial, ...options }),
  ]);
  const said = () =>
    made.lines.flatMap(({ code, message }) => (code ? `${code}: ${message}` : [])).join("\n");
  return Object.assign(made, {
    said: () => said() + made.stderr,
    summary: () => made.ended.then(() => made.lines.at(-1)?.summary ?? expect.fail(made.stderr)),
  });
}

export async function midMotion(bridge, url = bridge.url) {
  const runtime = await startRuntime(url);
  const from = bridge.writes().at(-1)?.q[0] ?? 0;
  await eventually(() =>
    expect(bridge.writes().at(-1)?.q[0] ?? 0, runtime.said()).toBeGreaterThan(from + 0.08),
  );
  return runtime;
}
