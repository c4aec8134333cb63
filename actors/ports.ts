import type { Inspection, Sighting } from "./inputs.ts";
import type { Topic, Topics } from "./packets.ts";

/** Times are in ms on the clock of the `nowMs` that `read` is given. Joints are in the cell's order. */
export interface RobotReading {
  readonly q: ArrayLike<number>;
  /** When `q` was measured. */
  readonly atMs: number;
  /** The world's force (N) and torque (N·m) on the tool, about the tool point, in the tool's frame. */
  readonly wrench?: ArrayLike<number>;
  readonly wrenchAtMs?: number;
  readonly trueWrench?: ArrayLike<number>;
  /** The external stop input. Reins only mirrors it. */
  readonly stop?: boolean;
  /** The environment's flag. Its coming on during an episode ends that as a success. */
  readonly success?: boolean;
  /** The environment has ended the episode. With no success, its coming on ends that as a failure. */
  readonly ended?: boolean;
  /** What perception has seen since the last reading. */
  readonly sightings?: readonly Sighting[];
  /** For a mission: what perception has newly made of the part. */
  readonly inspection?: Inspection;
}

/** What a trial card must name before this robot may move. */
export interface RobotIdentity {
  /** Of this very robot, such as its serial number. */
  readonly id: string;
  /** Changes whenever the robot is calibrated, such as a hash of its calibration file. */
  readonly calibration: string;
  /** The driver's name and version. */
  readonly driver: string;
}

/** In the map's frame: x and y in m, and yaw in rad. */
export type BasePose = readonly [x: number, y: number, yaw: number];
/** In the base's frame: m/s forwards and to the left, and rad/s. */
export type BaseVelocity = readonly [vx: number, vy: number, yawRate: number];

export interface BaseReading {
  readonly pose: BasePose;
  /** Measured, never the last command. */
  readonly velocity: BaseVelocity;
  readonly atMs: number;
  readonly stop?: boolean;
}

/** A mobile base's driver. Each tick calls `read`, then `write`, and both before the arm's. Neither may block. */
export interface Base {
  /** Anything but `true` is hardware. */
  readonly simulated?: boolean;
  readonly identity?: RobotIdentity;
  read(nowMs: number): BaseReading | null;
  /** A base at rest gets an explicit zero on every tick. Throw to refuse. */
  write(velocity: BaseVelocity, nowMs: number): void;
  close?(): void | Promise<void>;
}

/** A driver. Each tick calls `read`, then the writer of the run's kind of command. Neither may block. */
export interface Robot {
  /** Anything but `true` is hardware. */
  readonly simulated?: boolean;
  readonly identity?: RobotIdentity;
  /** What the arm rides on, in a cell with `base`. */
  readonly base?: Base;
  /** Null until the robot has a state to give. Never a placeholder. The reading is copied at once. */
  read(nowMs: number): RobotReading | null;
  /**
   * Throw to refuse a command. In a torque run this is called only while `read` gives nothing fresh, and the
   * driver must then hold the arm by its own means: a position servo, or brakes.
   */
  write(position: readonly number[], nowMs: number): void;
  /** For a run of velocity commands. Grippers go to their entries in `position`. */
  writeVelocity?(velocity: readonly number[], position: readonly number[], nowMs: number): void;
  /** For a run of torque commands. Grippers go to their entries in `position`. */
  writeTorque?(torque: readonly number[], position: readonly number[], nowMs: number): void;
  /** Sets the scene for an episode, counted from 1, while the arm rests at the start pose. */
  resetScene?(episode: number): void | Promise<void>;
  close?(): void | Promise<void>;
}

/** Takes a run's packets, and never blocks or throws. */
export interface Recorder {
  write<Name extends Topic>(topic: Name, packet: Topics[Name]): void;
  /** Why packets are being lost, from the first one lost. */
  readonly lost: string | null;
  /** Whether a run on the virtual clock should wait for `catchUp`. */
  readonly behind: boolean;
  catchUp(): Promise<void>;
}
