import { createWorkerRuntime, loadCell } from "reins";
import { filter } from "rxjs";
import { policy } from "./my-policy.js";
import { extension } from "./my-robot.js";

// The core and the robot's driver run on their own thread. The policy stays on this one.

const cell = await loadCell("follow", { extension });
const runtime = await createWorkerRuntime({
  cell,
  policy,
  module: new URL("./my-robot.js", import.meta.url),
});
runtime.commands$
  .pipe(filter(({ cycle }) => cycle % 500 === 0))
  .subscribe(({ t, holder, sent }) =>
    console.log(`${t.toFixed(0)} ms: ${holder} sends ${sent[0].toFixed(3)} rad`),
  );

// The robot does not notice when the host stalls.
setTimeout(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200), 500);

const { outcome, latenessMs } = await runtime.run({ signal: AbortSignal.timeout(20_000) });
console.log(`${outcome}, with a p99 lateness of ${latenessMs?.p99} ms`);
process.exitCode = outcome === "succeeded" ? 0 : 1;
