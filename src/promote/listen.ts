import { isDeepStrictEqual } from "node:util";
import { commandKindOf } from "../../actors/cell/command-kind.ts";
import type { Robot } from "../../actors/ports.ts";
import { listenedRobot } from "../check/robot/listened-robot.ts";
import { InputError } from "../errors.ts";
import { checkDriverTakes } from "../runtime/driver.ts";
import { createRuntime, type Runtime, type RuntimeOptions } from "../runtime/runtime.ts";
import type { Summary } from "../runtime/summary.ts";
import { driverOf } from "../trial/tuple.ts";
import type { Dossier } from "./dossier.ts";

/** Whatever the robot declares, this is hardware that no card names, and it has no way to its `write`. */
function receiveOnly(robot: Robot): Robot {
  return { read: (nowMs) => robot.read(nowMs), write: () => undefined, close: () => robot.close?.() };
}

/** Evidence from one calibration must not be filed under another. */
function checkSameRobot(earlier: Robot["identity"], { identity }: Robot): void {
  if (!earlier || isDeepStrictEqual(earlier, identity)) return;
  throw new InputError("The robot's identity or calibration changed between two stages. Promote again.");
}

export interface Listening extends Pick<RuntimeOptions, "cell" | "shadow"> {
  /** From the first valid state. */
  readonly forS: number;
  /** Called before the first tick. */
  readonly watch: (runtime: Runtime) => void;
}

/** Opens the host's robot, and records it in real time without motion. */
export async function listen(dossier: Dossier, name: string, listening: Listening): Promise<Summary> {
  const { forS, watch, ...cast } = listening;
  const {
    cell,
    options: { robot: given },
  } = dossier;
  const robot = await (typeof given === "string" ? listenedRobot(given, cell) : given?.(cell, { seed: 0 }));
  if (typeof robot?.read !== "function")
    throw new InputError("`robot` gave no robot. Have it return an object with `read` and `write`.");
  try {
    checkDriverTakes(robot, commandKindOf(cell, dossier.skill));
    checkSameRobot(dossier.robot, robot);
  } catch (error) {
    await robot.close?.();
    throw error;
  }
  dossier.robot = robot.identity;
  dossier.driver = driverOf(robot);
  const runtime = await createRuntime({
    ...cast,
    robot: receiveOnly(robot),
    policy: { label: "none", infer: () => [] },
    skill: dossier.skill.name,
    extension: dossier.options.extension,
    record: dossier.pathOf(name),
  });
  const enough = new AbortController();
  let firstMs = Infinity;
  runtime.states$.subscribe(({ valid, t }) => {
    if (valid) firstMs = Math.min(firstMs, t);
    if (t >= firstMs + 1000 * forS) enough.abort();
  });
  watch(runtime);
  return runtime.run({
    durationS: cast.cell.robot.startTimeoutS + forS,
    attended: true,
    signal: enough.signal,
  });
}
