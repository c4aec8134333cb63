// Runs `deliver` against an arm and a base, and prints each action input and then the summary. SIGUSR2 aborts.
import { createRuntime, loadCell, robotAt, standIn } from "../../../dist/src/index.js";

const say = (text) => process.stdout.write(`${text}\n`);
const { arm, base, ledger, overrides, durationS } = JSON.parse(process.argv[2]);
const cell = await loadCell("deliver", { overrides });
const robot = await robotAt(arm, cell, { base });
const runtime = await createRuntime({ cell, robot, ledger, policy: standIn(cell, { seed: 0 }) });
const abort = new AbortController();
process.on("SIGUSR2", () => abort.abort());
runtime.inputs$.subscribe(({ input }) => input.type === "action" && say(JSON.stringify(input.news)));
const { outcome, cause, trial } = await runtime.run({ signal: abort.signal, durationS });
say(JSON.stringify({ outcome, cause, trial }));
