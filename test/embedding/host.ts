import { onTestFinished } from "vitest";
import { createRuntime, loadCell } from "../../src/index.ts";
import { StrictRobot } from "../charts/strict-robot.ts";

export const PERIOD_MS = 10;
export const overrides = { robot: { rateHz: 1000 / PERIOD_MS } };
export const cell = await loadCell("follow", { overrides });

/** Turns the waist at 0.2 rad/s from wherever it is. */
export const turning = ({ q }) =>
  Array.from({ length: 30 }, (_, action) => q.with(0, q[0] + (0.2 * (action + 1)) / 30));

export function collect(stream) {
  const values = [];
  stream.subscribe((value) => values.push(value));
  return values;
}

/** A runtime whose ticks the test drives, by default on the virtual clock. It is closed with the test. */
export async function host(options = {}) {
  const robot = options.robot ?? new StrictRobot(options.cell ?? cell);
  const runtime = await createRuntime({
    cell,
    policy: { simulated: true, infer: turning },
    ...options,
    robot,
  });
  onTestFinished(() => runtime.close().then(() => undefined));
  const step = async (count = 1) => {
    let command = null;
    for (let tick = 0; tick < count; tick++) {
      command = runtime.tick();
      await runtime.settled();
    }
    return command;
  };
  return { runtime, robot, step };
}

export async function movingHost(options) {
  const made = await host(options);
  await made.step(40);
  if (made.robot.atRest) throw new Error("The arm did not start.");
  return made;
}
