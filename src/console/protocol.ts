import type { Pose, RobotModel, Solid, Vec3 } from "../../actors/geometry/model.ts";
import type { ChunkPacket, ReasonPacket, TransitionPacket } from "../../actors/packets.ts";
import type { ChartName } from "../../machines/routing.ts";
import type { ChartDrawing } from "../charts/drawing.ts";

// What the console's page asks of its server, all by GET. Times are in ms since the first tick.
// Each route takes `story=NAME` to read a ready story in the place of the run.

export interface Routes {
  /** Null for a console that was opened with no run. */
  readonly run: { readonly query: object; readonly reply: RunInfo | null };
  readonly status: { readonly query: object; readonly reply: RunStatus };
  readonly stretch: { readonly query: StretchQuery; readonly reply: Stretch };
  readonly moment: { readonly query: { readonly t: number }; readonly reply: Moment };
  readonly stories: { readonly query: object; readonly reply: readonly StoryCard[] };
}

export interface StoryCard {
  readonly name: string;
  readonly description: string;
  readonly group: string;
  readonly cell: string;
  readonly outcome: string;
}

export interface SceneSolid extends Solid {
  readonly name: string;
  readonly role: "obstacle" | "keepOut" | "part";
}

/** What never changes during a run. */
export interface RunInfo {
  readonly cell: string;
  readonly skill: string;
  readonly prompt: string;
  readonly seed: number;
  readonly policy: string;
  readonly faults: readonly string[];
  readonly rateHz: number;
  readonly story: StoryCard | null;
  readonly joints: readonly {
    readonly name: string;
    readonly unit: "rad" | "m";
    readonly lower: number | null;
    readonly upper: number | null;
    readonly velocity: number;
  }[];
  readonly hasBase: boolean;
  readonly charts: Readonly<Record<ChartName, ChartDrawing>>;
  readonly model: RobotModel;
  /** In the map's frame with a base, and otherwise in the arm's. A part's pose is in `Moment.parts`, not here. */
  readonly scene: readonly SceneSolid[];
  readonly workspace: { readonly min: Vec3; readonly max: Vec3 } | null;
}

export interface Cause {
  readonly t: number;
  readonly code: string;
  readonly card: string | null;
  /** What happened, what Reins did about it, and what to change. Each is in plain sentences. */
  readonly what: string;
  readonly response: string;
  readonly advice: string;
}

export interface BringupNode {
  readonly name: string;
  readonly role: string;
  readonly needs: readonly string[];
  /** On the run's clock, so those before the first tick are negative. */
  readonly transitions: readonly { readonly t: number; readonly to: string; readonly why: string }[];
}

/** What may change. The page asks again until the run has ended and all of it has been read. */
export interface RunStatus {
  /** `cut` for a record that has no seal and no writer. */
  readonly state: "live" | "sealed" | "cut";
  readonly endMs: number;
  /** From 0 to 1. Below 1, a long stretch or an early state of a chart may still be missing. */
  readonly readShare: number;
  readonly outcome: string | null;
  /** Why the record is incomplete. */
  readonly problem: string | null;
  /** The first cause of the hold or stop in force at `endMs`. */
  readonly cause: Cause | null;
  /** Earlier stops that the run came back from, the first of each code. */
  readonly recovered: readonly Cause[];
  /** Empty unless the skill is a mission. */
  readonly steps: readonly { readonly t: number; readonly state: string; readonly card: string | null }[];
  readonly bringup: readonly BringupNode[] | null;
}

export interface StretchQuery {
  readonly fromMs: number;
  readonly toMs: number;
  /** The most buckets that the page can draw. */
  readonly buckets: number;
  /** Whose motion to plot, as an index into `joints`. */
  readonly joint: number;
}

export interface Span {
  readonly fromMs: number;
  readonly toMs: number;
  readonly label: string;
}

export interface ChunkBar
  extends Pick<
    ChunkPacket,
    "chunkId" | "card" | "verdict" | "findings" | "reasons" | "bentBy" | "inferenceMs"
  > {
  readonly observedMs: number;
  readonly arrivedMs: number;
  readonly verdictMs: number;
}

/** The least and the most of each bucket, so that no spike is lost. Null where there is no sample. */
export interface Band {
  readonly min: readonly (number | null)[];
  readonly max: readonly (number | null)[];
}

export const SERIES = [
  "proposed",
  "sent",
  "measured",
  "sentVelocity",
  "actionAgeMs",
  "actionAgeBoundMs",
  "queueMs",
  "projectionDistance",
  "forceN",
  "forceBoundN",
  "torqueNm",
  "portJ",
  "storedJ",
  "unexplainedJ",
] as const;
export type SeriesName = (typeof SERIES)[number];

/** Its size is bounded, however long the stretch. */
export interface Stretch {
  /** Each bucket's first sample. Buckets with none are left out, but for one in each hole of the record. */
  readonly t: readonly number[];
  /** A series with no sample in the stretch is left out. */
  readonly series: Partial<Readonly<Record<SeriesName, Band>>>;
  readonly holders: readonly Span[];
  /** The task's state, with its card: `FREE_SPACE.grasp`. */
  readonly phases: readonly Span[];
  readonly epochs: readonly Span[];
  readonly chunks: readonly ChunkBar[];
  readonly reasons: readonly ReasonPacket[];
  /** How many spans, chunks and reasons did not fit. Rejections and faults are the last to go. */
  readonly omitted: number;
}

/** The last tick at or before the time that was asked for. */
export interface Moment {
  readonly t: number;
  readonly holder: string;
  readonly epoch: number;
  readonly mode: string;
  readonly card: string | null;
  readonly chunkId: string | null;
  /** The constraint that shaped the command. */
  readonly binding: string | null;
  readonly q: readonly number[];
  /** The arm's base in the scene's frame. */
  readonly basePose: Pose;
  /** Where each part was last seen or is held, in the scene's frame. */
  readonly parts: Readonly<Record<string, Pose>>;
  /** The tool's path around this moment, in the scene's frame, as unbroken lines. */
  readonly proposedPath: readonly (readonly Vec3[])[];
  readonly sentPath: readonly (readonly Vec3[])[];
  /** Null for a chart whose state is not yet known. */
  readonly charts: Readonly<
    Record<ChartName, { readonly path: string; readonly last: TransitionPacket | null } | null>
  >;
}
