import { createRuntime, loadCell, simulate, standIn } from "../../dist/src/index.js";

/** What the runtime claims of one seed, beside what the simulator knows. Forces are true ones, from the approach on. */
export async function insertWith(seed: number, overrides = {}, faults: string[] = []) {
  const cell = await loadCell("insert", { overrides });
  const robot = await simulate(cell, { seed });
  const runtime = await createRuntime({ cell, robot, policy: standIn(cell, { seed }), seed, faults });
  const seen = { visited: [], peakN: 0, lastN: 0, retreatMps: 0 };
  let [holder, before] = [null, null];
  runtime.transitions$.subscribe(({ machine, to }) => machine === "contact" && seen.visited.push(to));
  runtime.commands$.subscribe((command) => {
    holder = command.holder;
  });
  runtime.states$.subscribe(({ trueWrench, tool, t }) => {
    if (seen.visited.length === 0 || !trueWrench) return;
    seen.lastN = Math.hypot(...trueWrench.slice(0, 3));
    seen.peakN = Math.max(seen.peakN, seen.lastN);
    if (before && t - before.t < 100) return;
    const movedM = before ? Math.hypot(...tool.map((at, axis) => at - before.tool[axis])) : 0;
    if (holder === "fallback") seen.retreatMps = Math.max(seen.retreatMps, (1000 * movedM) / (t - before.t));
    before = { tool, t };
  });
  const { outcome, truth, cause, reasons } = await runtime.run();
  return { seed, claimed: outcome === "succeeded", cause: cause?.code, reasons, ...truth, ...seen };
}
