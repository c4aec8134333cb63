import { expect, it } from "vitest";
import { collect, movingHost } from "./host.ts";

it.each([
  [1000, []],
  [1025, [{ response: "CONTROLLER_STOP", message: "Over 1024 inputs were waiting." }]],
])("%i inputs between two ticks", async (count, overflows) => {
  const { runtime, step } = await movingHost();
  const reasons = collect(runtime.reasons$);
  for (let input = 0; input < count; input++) runtime.human.approve();
  await step(2);
  expect(reasons.filter(({ code }) => code === "INPUT_OVERFLOW")).toMatchObject(overflows);
});
