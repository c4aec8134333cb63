import type { StatePacket } from "../../actors/packets.ts";
import type { BasePose, BaseVelocity } from "../../actors/ports.ts";

export interface ActionGoal {
  /** Never the same for two goals of a mission. Do not act twice on one key. */
  readonly key: string;
  readonly card: string;
  /** After this the goal is cancelled and its card fails. */
  readonly timeoutMs: number;
}

/** How an action answers one goal. After `cancel`, `succeed` or `fail`, nothing said here moves the robot. */
export interface ActionReport<Proposal> {
  /** Motion, for the guard to limit or refuse. A malformed one fails the goal. */
  propose(proposal: Proposal): void;
  /** Progress, for the record and for the message if the goal times out. */
  feedback(text: string): void;
  succeed(): void;
  fail(why: string): void;
}

/**
 * Work that outlasts a tick. All methods are called on the control thread, and none may block. One that throws or
 * rejects fails the goal. A promise that resolves says nothing: call `report.succeed()`.
 */
export interface LongAction<Goal extends ActionGoal, Proposal> {
  /** Called only once both executors have acknowledged the lease. */
  start(goal: Goal, report: ActionReport<Proposal>): void | Promise<void>;
  /** Called after each tick while a goal is live, the first time just after `start`. */
  tick?(state: StatePacket): void;
  /** Called in the tick that revokes the lease, unless the goal has ended. The robot brakes whatever this does. */
  cancel(goal: Goal): void | Promise<void>;
}

export interface NavigationGoal extends ActionGoal {
  readonly station: string;
  readonly pose: BasePose;
  readonly toleranceM: number;
  readonly toleranceRad: number;
  /** Faster proposals are slowed to this. */
  readonly speedMps: number;
  /** A second, finer approach, after the base came to rest outside the capture basin. */
  readonly realigning: boolean;
}

/** Proposes the base's velocity. Each proposal lasts `mission.navigation.proposalMs`, and then the base brakes. */
export type Navigator = LongAction<NavigationGoal, BaseVelocity>;

export interface ArmGoal extends ActionGoal {
  /** The card's `action`. */
  readonly action: string;
  readonly station: string;
}

export interface ArmPath {
  /** Joint positions to pass through, in the cell's order, from where the arm then rests. */
  readonly waypoints: readonly (readonly number[])[];
  /** A share of the joints' velocity limits. Default 0.5. */
  readonly speed?: number;
}

/** Proposes paths, which are played in turn. One that feasibility refuses fails the card. */
export type ArmAction = LongAction<ArmGoal, ArmPath>;

/** A host's own actions for a mission. */
export interface MissionActions {
  /** By default a simple one that turns, drives straight and aligns. */
  readonly navigator?: Navigator;
  /** By the name in a card's `action`. */
  readonly armActions?: Readonly<Record<string, ArmAction>>;
}
