import type { Pose } from "../../actors/geometry/model.ts";
import type { PolicyIdentity } from "../../actors/inputs.ts";
import type { Mode, Phase } from "../../machines/signals.ts";

/** Three bytes a pixel, as the cell's `cameras` say that the policy wants them. */
export interface Image {
  readonly data: Uint8Array;
  /** Height, width and 3, or with `layout: chw` 3, height and width. */
  readonly shape: readonly [number, number, number];
}

export interface Observation {
  /** When the state was measured, in ms since the first tick. */
  readonly t: number;
  /** Joint positions in SI units, in the cell's order. */
  readonly q: readonly number[];
  /** The state in the policy's order and units: all of `vectors`, one after the other. */
  readonly state: readonly number[];
  /** A name for each number of `state`. */
  readonly stateNames: readonly string[];
  /** The state under the keys that the cell's `observation` gives. By default the one key `state`. */
  readonly vectors: Readonly<Record<string, readonly number[]>>;
  /** Under each camera's `key`. */
  readonly images: Readonly<Record<string, Image>>;
  /** For real-time chunking, where the cell asks for it: the queued actions, and how many will play meanwhile. */
  readonly committed: {
    readonly actions: readonly (readonly number[])[];
    readonly delaySteps: number;
  } | null;
  readonly tool: Pose;
  /** The parts seen lately, in the arm's frame like `tool`. */
  readonly parts: Readonly<Record<string, Pose>>;
  /** Where a mobile base stands in the map: x, y and yaw. Null without one. */
  readonly basePose: readonly number[] | null;
  /** The world's force and torque on the tool, in the tool's frame, less bias and weight. Null without a fresh one. */
  readonly wrench: readonly number[] | null;
  readonly prompt: string;
  /** Actions under the card's contract, or candidate tool poses: x, y, z, then a quaternion w, x, y, z. */
  readonly wants: "actions" | "poses";
  readonly skill: string;
  readonly card: string;
  readonly phase: Phase;
  readonly mode: Mode;
  readonly epoch: number;
  /** From 1. */
  readonly episode: number;
}

/** A row for each action, or all rows in one array. */
export type Actions =
  | readonly ArrayLike<number>[]
  | { readonly data: ArrayLike<number>; readonly shape: readonly [count: number, width: number] };

/** Envelope fields that a policy may state. Reins fills in the rest from its own record of the request. */
interface ReplyFields {
  readonly chunkId?: string;
  readonly sequence?: number;
  readonly checkpoint?: string;
  readonly configHash?: string;
  readonly skillVersion?: string;
  readonly phase?: string;
  readonly mode?: string;
  readonly calibrationEpoch?: number;
  readonly queueEpoch?: number;
  readonly maxObservationAgeMs?: number;
  readonly maxActionAgeMs?: number;
  readonly replacement?: "replace";
  readonly fallbackId?: "purge";
  readonly confidence?: number;
  readonly outOfDistribution?: number;
  /** How long the server says that inference took. */
  readonly inferenceMs?: number;
  /** For a simulated policy: how long the reply takes on the runtime's clock. */
  readonly latencyMs?: number;
}

export type Reply = Actions | (ReplyFields & { readonly actions: Actions });

/** Throwing, from either function, counts as a lost policy. The signal aborts when Reins gives up on the call. */
export type PolicyFunction = (observation: Observation, signal: AbortSignal) => Reply | Promise<Reply>;

export interface Policy {
  /** With a simulated robot too, the run goes on the virtual clock and waits for each reply. */
  readonly simulated?: boolean;
  /** Goes into the record, so it must hold no secret. */
  readonly label?: string;
  /** How much longer than the cell's `connectTimeoutMs` the handshake may take, if it loads a model. */
  readonly loadTimeoutMs?: number;
  /** The handshake: before the first tick, and again after each loss. */
  connect?(signal: AbortSignal): Promise<Partial<PolicyIdentity> | undefined>;
  readonly infer: PolicyFunction;
  /** Called before the first request of each episode after the first. */
  reset?(signal: AbortSignal): void | Promise<void>;
  close?(): void | Promise<void>;
}

/** Thrown when the connection is gone, and not the request at fault. */
export class PolicyLost extends Error {}

export function asPolicy(policy: Policy | PolicyFunction): Policy {
  return typeof policy === "function" ? { infer: policy } : policy;
}

export function labelOf(policy: Policy): string {
  return policy.label ?? "the host's own";
}
