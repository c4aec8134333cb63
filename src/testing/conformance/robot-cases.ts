import type { Cell } from "../../../actors/cell/cell.ts";
import type { Robot } from "../../../actors/ports.ts";
import { checkKeys } from "../../runtime/options.ts";
import { type Case, caseOf, checkCell, checkFactory, closing, type Factory } from "../case.ts";
import { RobotBench, type Sample } from "./robot-bench.ts";
import * as checks from "./robot-checks.ts";

export interface RobotCaseOptions<Driver extends Robot = Robot> {
  readonly cell: Cell;
  readonly robot: Factory<Driver>;
  /** Works the robot's stop input. Without it that case is skipped. */
  readonly setStop?: (robot: Driver, on: boolean) => unknown;
  /** Call a simulated robot in real time, as hardware always is. */
  readonly paced?: boolean;
}

type Check = (bench: RobotBench, first: Sample) => Promise<void>;

/** What every driver must do. It opens one robot first, to learn whether it is simulated. */
export async function robotCases<Driver extends Robot>(options: RobotCaseOptions<Driver>): Promise<Case[]> {
  const { cell, robot: make, setStop, paced = false } = options;
  checkKeys(options, ["cell", "robot", "setStop", "paced"]);
  checkCell(cell);
  checkFactory("robot", make);
  const probe = await make(cell);
  const isSimulated = await closing(probe, async () => probe.simulated === true);
  const skipMotion = isSimulated ? undefined : "The robot is not simulated, so nothing is written to it.";
  const skipStop = setStop ? undefined : "No `setStop` was given.";
  const benchCase = (name: string, check: Check, skip?: string): Case => {
    const run = async (): Promise<void> => {
      const robot = await make(cell);
      const bench = new RobotBench(cell, robot, paced || !isSimulated);
      await closing(robot, async () => check(bench, await bench.first()));
    };
    return caseOf(name, run, skip);
  };
  const checkStop: Check = (bench) => checks.checkStop(bench, (on) => setStop?.(bench.robot as Driver, on));
  return [
    benchCase("gives null until it has a state, and no placeholder", checks.checkFirstState),
    benchCase("gives a finite number for each joint", checks.checkWidth),
    benchCase("reads within each joint's range", checks.checkRange),
    benchCase("stamps its states on the given clock", checks.checkStamps),
    benchCase("does not block", checks.checkPromptness),
    benchCase("leaves the position that it is given unchanged", checks.checkArguments, skipMotion),
    benchCase("follows within the cell's lag and sag", checks.checkFollowing, skipMotion),
    benchCase("holds still", checks.checkHolding, skipMotion),
    benchCase("mirrors its stop input", checkStop, skipStop),
    ...(cell.robot.hasWrench ? [benchCase("gives a fresh wrench", checks.checkWrench)] : []),
    ...(Object.keys(cell.world.parts).length > 0
      ? [benchCase("sights each part", checks.checkSightings)]
      : []),
    benchCase("can be closed twice", checks.checkClosing),
  ];
}
