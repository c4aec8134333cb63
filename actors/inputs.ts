import type { Owner, ReasonCode } from "../machines/reasons.ts";
import type { ChartName } from "../machines/routing.ts";
import type { Mode, Resource } from "../machines/signals.ts";
import type { PermitNews } from "./authority/permit.ts";
import type { Pose } from "./geometry/model.ts";
import type { ObjectHistory } from "./mission/object-watch.ts";
import type { Stage } from "./mission/statement.ts";

// Besides the robot's state, these are all that the core learns from outside. A replay feeds them again.

/** The robot as it was when an observation went out. */
export interface Fingerprint {
  readonly q: readonly number[];
  readonly touching: boolean;
  readonly gripped: boolean;
  /** The queue's progress, which aligns the chunk with what was sent meanwhile. */
  readonly progressMs: number;
}

/** Times are in ms on the runtime's clock. The client fills in what the server does not send. */
export interface ChunkEnvelope {
  readonly chunkId: string;
  readonly sequence: number;
  readonly payloadHash: string;
  readonly checkpoint: string;
  readonly configHash: string;
  readonly skillVersion: string;

  /** The name of the card that asked. */
  readonly phase: string;
  readonly mode: string;
  readonly calibrationEpoch: number;
  readonly queueEpoch: number;
  readonly fingerprint: Fingerprint;
  /** The cycle in which the observation went out. */
  readonly requestCycle: number;

  readonly observedAt: number;
  readonly requestedAt: number;
  readonly clockDomain: string;
  /** Added to every age, when `observedAt` comes from another clock. */
  readonly clockUncertaintyMs: number;
  readonly inferenceStartAt: number | null;
  readonly inferenceEndAt: number | null;
  readonly serverSentAt: number | null;
  readonly receivedAt: number;
  readonly firstActionAt: number;
  readonly lastActionAt: number;

  /** The server's terms. They can tighten the cell's, never loosen them. */
  readonly maxObservationAgeMs: number | null;
  readonly maxActionAgeMs: number | null;
  readonly replacement: "replace" | null;
  readonly fallbackId: "purge" | null;
  readonly confidence: number | null;
  readonly outOfDistribution: number | null;

  /** `count` rows of `width`. Empty when the reply was ragged (`width` is -1) or too large to copy. */
  readonly actions: Float64Array;
  readonly count: number;
  readonly width: number;
}

export interface PolicyIdentity {
  readonly checkpoint: string;
  readonly configHash: string;
  /** Only where the server has proved which checkpoint it runs. Its own word is not enough. */
  readonly verified?: boolean;
}

/** What an executor holds. `fault` lasts until a command with no lease finds it where the gate is. */
export interface ExecutorReport {
  readonly lease: string | null;
  readonly epoch: number;
  readonly mode: Mode;
  readonly fault: { readonly code: ReasonCode; readonly message: string } | null;
  /** From a base: with no lease to drive, it has output zero and then measured rest. */
  readonly safeZero?: boolean;
}

export interface Sighting {
  readonly part: string;
  /** Null when the part was looked for and not found. */
  readonly pose: Pose | null;
  readonly atMs: number;
}

/** What perception says of one question. */
export type Answer = boolean | "unknown";

/** One observation of the skill's part. Answers from different observations are never combined. */
export interface Inspection {
  readonly atMs: number;
  /** The gripper holds it. */
  readonly holding: Answer;
  /** What is seen looks as the part should. */
  readonly featuresMatch: Answer;
  /** Nothing lies in the drop region. A placement needs this from before the part is let go. */
  readonly regionEmpty: Answer;
  /** The same for as long as one object has been followed without a break. Null while none is. */
  readonly trackId: string | null;
  readonly gripperOpen: Answer;
  /** It lies in the drop region. */
  readonly inRegion: Answer;
  readonly movesWithGripper: Answer;
}

export type ActionNews =
  | { readonly kind: "velocity"; readonly velocity: readonly [number, number, number] }
  | { readonly kind: "path"; readonly waypoints: readonly (readonly number[])[]; readonly speed: number }
  | { readonly kind: "feedback" | "failed"; readonly text: string }
  | { readonly kind: "succeeded" };

export type HumanRequest =
  | { readonly action: "hold" | "takeover" | "handback" | "resume" | "reset" | "abort" | "approve" }
  | { readonly action: "rollback" }
  | { readonly action: "verdict"; readonly verdict: "success" | "failure" }
  | { readonly action: "nextPrompt"; readonly prompt: string }
  | {
      readonly action: "jog";
      /** Joint velocities, the tool's twist in the base frame, or a mobile base's velocity. */
      readonly space: "joint" | "tool" | "base";
      readonly velocity: readonly number[];
      readonly forMs: number;
    };

export type Input =
  /** On change. Null while the executor is silent. With no `resource`, from the arm's. */
  | { readonly type: "executor"; readonly resource?: Resource; readonly report: ExecutorReport | null }
  /**
   * The executor is not at the gate's last command: it has played `steps` of the stop from command `afterCycle`,
   * or with -1 holds what it held at the start. The rates are differences per period, and zero after a refused write.
   */
  | {
      readonly type: "executor.stopped";
      readonly afterCycle: number;
      readonly steps: number;
      readonly position: readonly number[];
      readonly velocity: readonly number[];
      readonly acceleration: readonly number[];
    }
  /** The base's executor last played this, and not the gate's last velocity. */
  | { readonly type: "base.diverged"; readonly velocity: readonly [number, number, number] }
  | {
      readonly type: "watchdog";
      readonly code:
        | "LOG_LOST"
        | "LEDGER_FAILED"
        | "INPUT_OVERFLOW"
        | "DRIVER_FAILED"
        | "SENSOR_FAULT"
        | "ROBOT_NOT_READY"
        | "TRIAL_EXPIRED"
        | "TRIAL_STEP";
      readonly message: string;
    }
  | { readonly type: "end"; readonly why: "duration" | "interrupt" | "idle" | "finished" }
  /** In a supervised run. */
  | { readonly type: "permit"; readonly news: PermitNews }
  | { readonly type: "human"; readonly request: HumanRequest }
  /** On change, in a run of episodes: whether a person is there to give verdicts. */
  | { readonly type: "attendance"; readonly attended: boolean }
  /** The scene is set for the next episode. */
  | { readonly type: "scene.reset" }
  /** The environment's flag has just come on. */
  | { readonly type: "success" }
  /** The environment has just ended its episode, with no success. */
  | { readonly type: "failure" }
  /** In lockstep: a reset has put the arm where this tick's state says, and the commands go on from there. */
  | { readonly type: "teleport" }
  /** Fault injection: the owner's next step throws. */
  | { readonly type: "crash"; readonly owner: Owner }
  /** From a story: these charts no longer hear their owners. */
  | { readonly type: "script"; readonly charts: readonly ChartName[] }
  /** From a story: an event for a chart, as if from its owner. */
  | { readonly type: "script.event"; readonly chart: ChartName; readonly event: { readonly type: string } }
  /** From a story: a fault, as if its owner had raised it. */
  | { readonly type: "script.fault"; readonly code: ReasonCode }
  | {
      readonly type: "policy.lost";
      readonly code: "POLICY_LOST" | "POLICY_ERROR" | "POLICY_TIMEOUT" | "NOT_ALLOWLISTED";
      readonly message: string;
    }
  | {
      readonly type: "policy.ready";
      readonly identity: PolicyIdentity;
      /** The deployment that this makes. The runtime adds it, for the record. */
      readonly tuple?: { readonly hash: string; readonly proof: "declared" | "verified" };
    }
  /** What a long action has said of the goal that went out under the lease of `epoch`. */
  | { readonly type: "action"; readonly epoch: number; readonly news: ActionNews }
  /** The intent of this step is on the disk. */
  | { readonly type: "ledger"; readonly durable: string }
  /** The ledger holds a mission that an earlier run left unfinished. */
  | { readonly type: "mission.interrupted"; readonly message: string }
  /** A person has said where that mission's object is, and lets it go on from this card. */
  | {
      readonly type: "mission.resumed";
      readonly card: string;
      readonly object: Stage;
      readonly history: ObjectHistory | null;
    }
  | { readonly type: "sighting"; readonly sighting: Sighting }
  | { readonly type: "inspection"; readonly inspection: Inspection }
  /** A camera has a new picture. `ageMs` is how long before this input it was taken. */
  | { readonly type: "frame"; readonly camera: string; readonly hash: string; readonly ageMs: number }
  | { readonly type: "chunk"; readonly envelope: ChunkEnvelope };

export type InputOf<Type extends Input["type"]> = Extract<Input, { type: Type }>;
