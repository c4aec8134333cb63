import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { createWorkerRuntime, loadCell, standIn } from "../../dist/src/index.js";

const cell = await loadCell("follow");

/** Of each thread of this process that has one: field 40 of its `stat`. */
const realTimePriorities = () =>
  readdirSync("/proc/self/task")
    .map((thread) =>
      Number(readFileSync(`/proc/self/task/${thread}/stat`, "utf8").split(") ")[1].split(" ")[37]),
    )
    .filter((priority) => priority > 0);

it.runIf(process.getuid?.() === 0)("raises the control thread alone (needs root)", async () => {
  const runtime = await createWorkerRuntime({ cell, policy: standIn(cell), priority: 7 });
  expect(realTimePriorities()).toEqual([7]);
  expect((await runtime.run({ durationS: 0.2 })).outcome).toBe("running");
});

it("refuses a run whose priority cannot be had", async () => {
  await expect(createWorkerRuntime({ cell, policy: standIn(cell), priority: 100 })).rejects.toThrow(
    /priority 100 was refused.*1 to 99/,
  );
});
