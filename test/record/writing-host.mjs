// A host that records at about 1 kHz and never returns to its event loop, until a packet is lost.
import { writeSync } from "node:fs";
import { isMainThread, Worker, workerData } from "node:worker_threads";
import { openRecorder } from "#built/src/record/recorder";

if (isMainThread) {
  new Worker(new URL(import.meta.url), { workerData: JSON.parse(process.argv[2]) });
} else {
  const { folder, header, state } = workerData;
  const recorder = await openRecorder(folder, header);
  const idle = new Int32Array(new SharedArrayBuffer(4));
  for (let cycle = 0; recorder.lost === null && cycle < 20_000; cycle++) {
    recorder.write("state", { ...state, cycle, t: cycle, eventT: Date.now(), q: state.q.map(Math.random) });
    if (cycle === 1200) writeSync(1, "under way");
    Atomics.wait(idle, 0, 0, 1);
  }
  const lostBeforeSeal = recorder.lost;
  await recorder.seal({});
  writeSync(2, String(lostBeforeSeal));
}
