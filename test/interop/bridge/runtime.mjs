// A runtime in a process of its own, to be killed or frozen. It prints its reasons, and then its summary.
import { createRuntime, loadCell, robotAt } from "../../../dist/src/index.js";

const { url, overrides, trial, durationS, record } = JSON.parse(process.argv[2]);
const say = (line) => process.stdout.write(`${JSON.stringify(line)}\n`);
const cell = await loadCell("follow", { overrides });
const turning = ({ q }) => Array.from({ length: 30 }, (_, at) => q.with(0, q[0] + (0.3 * (at + 1)) / 30));
const policy = { connect: async () => ({ checkpoint: "A" }), infer: turning };
const runtime = await createRuntime({ cell, robot: await robotAt(url, cell), policy, trial, record });
runtime.reasons$.subscribe(({ code, message }) => say({ code, message }));
say({ summary: await runtime.run({ durationS }) });
