import type { Cell } from "../../../actors/cell/cell.ts";
import type { CommandKind } from "../../../actors/cell/robot.ts";
import type { Robot } from "../../../actors/ports.ts";
import { armBehind } from "../../remote/robot-at.ts";
import { checkKeys } from "../../runtime/options.ts";
import { type Case, caseOf, checkCell, checkFactory, closing, type Factory } from "../case.ts";
import * as bases from "./base-checks.ts";
import * as drives from "./drive-checks.ts";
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

const TORQUE_CHECKS: [string, Check][] = [
  ["carries the arm's weight as the cell says", drives.checkWeight],
  ["holds the arm by itself when torques give way to `write`", drives.checkOwnHold],
];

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
  const benchCase = (name: string, check: Check, skip?: string, kind = cell.robot.commands[0]): Case => {
    const run = async (): Promise<void> => {
      const robot = await make(cell);
      armBehind(robot)?.start(kind, 0);
      const bench = new RobotBench(cell, robot, paced || !isSimulated, kind);
      await closing(robot, async () => check(bench, await bench.first()));
    };
    return caseOf(name, run, skip);
  };
  const checkStop: Check = (bench) => checks.checkStop(bench, (on) => setStop?.(bench.robot as Driver, on));
  const motionCases = (kind: CommandKind): Case[] => {
    const under = kind === "position" ? "" : ` under ${kind} commands`;
    const all: [string, Check][] = [
      [`follows within the cell's lag and sag${under}`, checks.checkFollowing],
      [`holds still${under}`, checks.checkHolding],
      ...(kind === "torque" ? TORQUE_CHECKS : []),
    ];
    return all.map(([name, check]) => benchCase(name, check, skipMotion, kind));
  };
  return [
    benchCase("gives null until it has a state, and no placeholder", checks.checkFirstState),
    benchCase("gives a finite number for each joint", checks.checkWidth),
    benchCase("reads within each joint's range", checks.checkRange),
    benchCase("stamps its states on the given clock", checks.checkStamps),
    benchCase("does not block", checks.checkPromptness),
    benchCase("leaves the position that it is given unchanged", checks.checkArguments, skipMotion),
    ...(cell.robot.commands.some((kind) => kind !== "position")
      ? [benchCase("takes each kind of command that the cell lists", drives.checkWriters)]
      : []),
    ...cell.robot.commands.flatMap(motionCases),
    benchCase("mirrors its stop input", checkStop, skipStop),
    ...(cell.robot.hasWrench ? [benchCase("gives a fresh wrench", checks.checkWrench)] : []),
    ...(Object.keys(cell.world.parts).length > 0
      ? [benchCase("sights each part", checks.checkSightings)]
      : []),
    ...(cell.base
      ? [
          benchCase("gives its base's pose and velocity, freshly stamped", bases.checkReadings),
          benchCase("drives its base ahead, and stops it on zero", bases.checkDriving, skipMotion),
          benchCase("turns its base to the left, and stops it on zero", bases.checkTurning, skipMotion),
        ]
      : []),
    benchCase("can be closed twice", checks.checkClosing),
  ];
}
