import type { ContactState } from "../machines/contact.ts";
import type { EnergyVerdict } from "../machines/energy.ts";
import type { Finding, ReasonCode, Response } from "../machines/reasons.ts";
import type { ChartName } from "../machines/routing.ts";
import type { Facts, Holder, Lease, Mode, Phase, Resource, Signal, Truth } from "../machines/signals.ts";
import type { HeldPart, Pose, Touch, Vec3 } from "./geometry/model.ts";
import type { Fingerprint, Input } from "./inputs.ts";
import type { Route } from "./motion/route.ts";
import type { BaseVelocity } from "./ports.ts";

// Units are SI. Times are in ms since the first tick. No packet changes after it is published.

export type Source = ChartName | "robot" | "gate" | "host";

export interface Stamp {
  readonly source: Source;
  /** Rises by one with each packet of the runtime. */
  readonly seq: number;
  /** The tick. */
  readonly cycle: number;
  readonly epoch: number;
  /** When the packet reached the core. */
  readonly t: number;
  /** When what it tells of happened. */
  readonly eventT: number;
  readonly valid: boolean;
}

/** The robot's reading after the check at the edge. It is all of `state` that a replay needs. */
export interface Reading {
  readonly eventT: number;
  /** False with an empty `q` when the driver gave nothing usable. */
  readonly valid: boolean;
  readonly q: readonly number[];
  /** As the sensor gave it. By default the world's on the tool, about the tool point, in the tool's frame. */
  readonly wrench: readonly number[] | null;
  /** When the wrench was sampled. Zero without one. */
  readonly wrenchT: number;
  /** The same without noise, delay, bias or weight. For the record alone: no owner reads it. */
  readonly trueWrench: readonly number[] | null;
  /** The arm's stop input, or the base's. */
  readonly stop: boolean;
  /** [x, y, yaw] in the map, then [vx, vy, yawRate]. Null with no base, or when it gave nothing usable. */
  readonly base: readonly number[] | null;
  /** When that was measured. Zero without it. */
  readonly baseT: number;
}

export interface StatePacket extends Stamp, Reading {
  /** The frame of `tool`. */
  readonly frame: "base";
  /** From `q`, or from the last valid `q`. */
  readonly tool: Vec3;
  /** Whether the measured joints are at rest. */
  readonly still: boolean;
  /** Whether the base is measured at rest. Null with no base. */
  readonly baseStill: boolean | null;
}

/** Where a motion comes from. */
interface Provenance {
  readonly chunkId: string | null;
  readonly observedAt: number | null;
  /** The last moment at which it may be sent. */
  readonly expiresAt: number;
}

export interface Offer extends Lease {
  /** An executor takes each key once. It is added outside the core, on the way to the executors. */
  readonly key?: string;
}

/** One a tick, from the gate. */
export interface CommandPacket extends Stamp {
  readonly holder: Holder | "NONE";
  readonly lease: string | null;
  /** What the lease is for. The other resource gets its stop. */
  readonly resource: Resource | null;
  readonly mode: Mode;
  /** The lease that the executor is asked to acknowledge, while the holder is `NONE`. */
  readonly offer: Offer | null;
  /** The card in force. */
  readonly card: string | null;
  readonly chunkId: string | null;
  readonly observedAt: number | null;
  readonly proposed: readonly number[] | null;
  readonly projected: readonly number[] | null;
  readonly sent: readonly number[];
  /** On a torque arm: each joint's, in N·m or N. Zero for a gripper, which follows `sent`. */
  readonly torque: readonly number[] | null;
  /** The first gripper joint's entry in `sent`. */
  readonly gripper: number | null;
  /** [vx, vy, yawRate], and an explicit zero at rest. Null with no base. */
  readonly base: BaseVelocity | null;
  /** The constraint that shaped this command, or that made the gate refuse the one it was given. */
  readonly binding: ReasonCode | null;
  /** Whether this is the gate's own stop. */
  readonly stopping: boolean;
  /** From a policy: the wrench that the tool should exert, in the base frame, then six shares of the stiffness. */
  readonly demand: readonly number[] | null;
  /** How long the queue would last with no new chunk. */
  readonly queueMs: number;
}

/** One a tick while a lease that is not in `position` mode, or the retreat from one, is in force. */
export interface ContactPacket extends Stamp {
  readonly state: ContactState;
  readonly mode: Mode;
  /** The newest sample, less bias and weight, about the tool point and in the tool's frame. */
  readonly raw: readonly number[];
  readonly filtered: readonly number[];
  /** Of the last usable sample. Null before the first. */
  readonly sampleAgeMs: number | null;
  /** Whether a bound of the law or of the gate's torque held the last command back. */
  readonly saturated: boolean;
  /** From the reference to the measured tool. */
  readonly errorM: number;
  /** The work of the world on the tool since the lease began. */
  readonly portJ: number;
  readonly storedJ: number;
  readonly unexplainedJ: number;
  readonly verdict: EnergyVerdict;
  readonly dampingScale: number;
}

export type Verdict = "accepted" | "trimmed" | "blended" | "ignored" | "rejected";

export interface ChunkPacket extends Stamp {
  readonly chunkId: string;
  readonly card: string | null;
  readonly requestCycle: number;
  readonly verdict: Verdict;
  readonly reasons: readonly ReasonCode[];
  readonly findings: readonly Finding[];
  /** From the observation to the chunk's arrival. */
  readonly latencyMs: number;
  /** The part of that the server says it spent on inference. */
  readonly inferenceMs: number | null;
  readonly skippedActions: number;
  /** How far the path was bent, in rad or m. */
  readonly bentBy: number;
  /** What bent or slowed it. */
  readonly binding: ReasonCode | null;
}

export interface TransitionPacket extends Stamp {
  readonly machine: ChartName;
  /** Top-level states. */
  readonly from: string;
  readonly to: string;
  /** With their substates, such as `FREE_SPACE.grasp`. */
  readonly fromPath: string;
  readonly toPath: string;
  readonly event: string;
  /** The guard that let it through, if it has one. Those of eventless steps follow it, after ` then `. */
  readonly guard?: string;
  /** What the task knew, when evidence moved it. */
  readonly facts?: Facts;
  readonly reasons: readonly ReasonCode[];
}

export interface ReasonPacket extends Stamp, Finding {
  readonly card: string | null;
  /** What fallback was asked to do. Null when the reason was only counted. */
  readonly response: Response | null;
}

export interface FrameNote {
  readonly camera: string;
  readonly hash: string;
  readonly atMs: number;
  readonly calibration: string;
  /** Why the image itself is missing from the record. */
  readonly missing: "images are not recorded";
}

/** An observation on its way to the policy. `eventT` is when it was made. */
export interface RequestPacket extends Stamp {
  readonly sequence: number;
  /** Actions to follow, or candidate tool poses of seven numbers each: position, then quaternion. */
  readonly wants: "actions" | "poses";
  readonly skill: string;
  readonly skillVersion: string;
  readonly prompt: string;
  readonly card: string;
  readonly phase: Phase;
  readonly mode: Mode;
  readonly calibrationEpoch: number;
  readonly actionRateHz: number;
  /** From 1. */
  readonly episode: number;
  /** The frame of each camera that goes with it. The record holds no pixels. */
  readonly frames: readonly FrameNote[];
  readonly fingerprint: Fingerprint;
  /** Where the cell asks for it: the queued actions in the policy's numbers, and how many will play meanwhile. */
  readonly committed: {
    readonly actions: readonly (readonly number[])[];
    readonly delaySteps: number;
  } | null;
  readonly tool: Pose;
  readonly parts: Readonly<Record<string, Pose>>;
  /** The x, y and yaw in the map by which the world was placed for the arm. Null with no base. */
  readonly basePose: readonly number[] | null;
  /** As in a reading, less bias and weight. Null without a fresh one. */
  readonly wrench: readonly number[] | null;
}

export interface InputPacket extends Stamp {
  readonly input: Input;
}

export interface EpisodeResult {
  /** From 1. */
  readonly number: number;
  /** `unknown` without evidence. `aborted` when a fault that needs a person, or the run's end, cut it short. */
  readonly verdict: "success" | "failure" | "unknown" | "aborted";
  readonly decidedBy: "person" | "environment" | "skill" | null;
  /** The fault that aborted it. */
  readonly reason: ReasonCode | null;
  readonly prompt: string;
  /** How long the skill ran, without holds. */
  readonly timeMs: number;
}

export interface EpisodePacket extends Stamp, EpisodeResult {}

/** What a record holds. */
export interface Topics {
  readonly state: StatePacket;
  readonly command: CommandPacket;
  readonly chunk: ChunkPacket;
  readonly transition: TransitionPacket;
  readonly reason: ReasonPacket;
  readonly request: RequestPacket;
  readonly input: InputPacket;
  readonly episode: EpisodePacket;
  readonly contact: ContactPacket;
}
export type Topic = keyof Topics;
export const TOPICS = [
  "state",
  "command",
  "chunk",
  "transition",
  "reason",
  "request",
  "input",
  "episode",
  "contact",
] as const;

// The rest travel between owners only.

export interface SignalPacket extends Stamp {
  readonly signal: Signal;
}

export interface EvidencePacket extends Stamp {
  readonly fact: string;
  readonly truth: Truth;
}

/** A holder's motion for this tick alone. Without one, the holder's motion brakes. */
export interface ReferencePacket extends Stamp {
  /** Null to follow the velocity alone. */
  readonly position: readonly number[] | null;
  /** Per tick. */
  readonly velocity: readonly number[];
}

/** What the holder of the base's lease wants of it, for this tick alone. Without one, the base brakes. */
export interface DrivePacket extends Stamp {
  readonly velocity: BaseVelocity;
  /** The last moment at which it may be sent. */
  readonly expiresAt: number;
}

/** A holder's motion for a while, for feasibility to check and then follow. */
export interface ProposalPacket extends Stamp, Provenance {
  readonly route: Route;
  readonly progressMs: number;
  readonly blend: boolean;
  readonly mayTrim: boolean;
  readonly toolSpeedMps: number;
}

/** Feasibility's answer to the proposal with the `seq` in `proposal`. */
export interface RulingPacket extends Stamp {
  readonly proposal: number;
  readonly verdict: Exclude<Verdict, "ignored">;
  /** If it was installed: the queue's progress at the route's origin. */
  readonly startMs?: number;
  readonly findings: readonly Finding[];
  readonly skippedActions: number;
  readonly bentBy: number;
  readonly binding: ReasonCode | null;
}

/** The next position on its way to the gate: from feasibility, and in a compliant mode again from contact. */
export interface StepPacket extends Stamp, Provenance {
  readonly next: readonly number[];
  /** From a torque law: each joint's torque, without gravity's. Otherwise the joint servo follows `next`. */
  readonly effort?: readonly number[] | null;
  readonly proposed: readonly number[] | null;
  readonly projected: readonly number[] | null;
  readonly binding: ReasonCode | null;
  /** As in a command. */
  readonly demand: readonly number[] | null;
  /** Whether a proposal is still being followed. */
  readonly playing: boolean;
  readonly queueMs: number;
  readonly progressMs: number;
}

export interface OfferPacket extends Stamp {
  readonly poses: readonly Pose[];
}

/** What the card in force lets the robot touch, and what the robot holds. */
export interface ScenePacket extends Stamp {
  readonly touches: readonly Touch[];
  readonly held: HeldPart | null;
  readonly toolSpeedMps: number;
}
