import type { Robot, RobotReading } from "../../actors/ports.ts";

// The public types. They name nothing of MuJoCo's, whose declarations a host would then have to compile.

export interface InsertionTruth {
  /** Of the part's lowest corner below the top of the fixture. Zero when it is not in the hole. */
  readonly depthM: number;
  /** The deepest that the part has ever been inside the fixture's material. */
  readonly maxPenetrationM: number;
  readonly inserted: boolean;
  /** What this seed made of the hole. */
  readonly hole: "open" | "blocked" | "missing";
  readonly delivered?: never;
}

export interface DeliveryTruth {
  /** This very part lies in the drop region, and the gripper has let go of it. */
  readonly delivered: boolean;
  readonly part: "in the region" | "in the gripper" | "where it began" | "elsewhere";
  /** Where its centre is in the map. */
  readonly atM: readonly [number, number, number];
  readonly inserted?: never;
}

export type Truth = InsertionTruth | DeliveryTruth;

/** Whether the part really got to where the skill was to put it. */
export function isAchieved(truth: Truth): boolean {
  return truth.delivered ?? truth.inserted;
}

/** A point of a surface and its outward normal, in the base frame. */
export interface SurfaceTruth {
  readonly atM: readonly [number, number, number];
  readonly normal: readonly [number, number, number];
}

/** A cell's robot and surroundings in MuJoCo. Time passes only in a write, by one control period. */
export interface Simulator extends Robot {
  readonly simulated: true;
  /** Where this seed put `simulation.surface`. Null for a cell with none. */
  readonly surface: SurfaceTruth | null;
  /** The next call overwrites the reading. */
  read(nowMs: number): RobotReading;
  write(position: readonly number[]): void;
  writeVelocity(velocity: readonly number[], position: readonly number[]): void;
  writeTorque(torque: readonly number[], position: readonly number[]): void;
  /** Puts the parts back, scattered by the seed and the episode. `truth` starts afresh. */
  resetScene(episode: number): void;
  /** What really became of the part. Null for a cell with no hole and no delivery. */
  truth(): Truth | null;
  /** A fault: something drags the first joint 0.4 rad off its command for about a second. */
  push(): void;
  /** A fault: for two seconds something pulls the tool back, with three quarters of the force limit. */
  tug(): void;
  /** A fault: no part can be moved from where it now is. A part to deliver sticks to the gripper instead. */
  stick(): void;
  /** A fault: a part that is being carried slips out. Otherwise it bounces out of the region once let go. */
  drop(): void;
  /** A fault: perception no longer sees the part to deliver. */
  hide(): void;
  /** A fault: something that looks like the part lies in the drop region. */
  addLookAlike(): void;
  /** The time spent inside `mj_step` so far. Zero without `timeSteps`. */
  bareStepMs(): number;
  close(): void;
}
