// The guard's picture of the robot and its surroundings. Plain data, so a record can hold all of it.

export type Vec3 = readonly [number, number, number];
/** w, x, y, z. */
export type Quaternion = readonly [number, number, number, number];

export interface Pose {
  readonly position: Vec3;
  readonly quaternion: Quaternion;
}

/** Centred on its pose. Capsules and cylinders lie along z. A plane is solid below z = 0. */
export type Shape =
  | { readonly kind: "sphere"; readonly radiusM: number }
  | { readonly kind: "capsule" | "cylinder"; readonly radiusM: number; readonly halfLengthM: number }
  | { readonly kind: "box"; readonly halfSizeM: Vec3 }
  | { readonly kind: "hull"; readonly vertices: readonly number[] }
  | { readonly kind: "plane" };

export interface Solid {
  readonly shape: Shape;
  readonly pose: Pose;
}

/** Moves its link by `multiplier × q[source] + offset`, which also covers a joint that mimics another. */
export interface LinkJoint {
  readonly kind: "hinge" | "slide";
  readonly axis: Vec3;
  readonly anchor: Vec3;
  readonly source: number;
  readonly multiplier: number;
  readonly offset: number;
}

/** A mass, and its centre in the frame of what it belongs to. */
export interface Inertial {
  readonly massKg: number;
  readonly atM: Vec3;
}

export interface Link {
  readonly name: string;
  /** An earlier link's index, or -1 for the base frame. */
  readonly parent: number;
  readonly pose: Pose;
  readonly joint: LinkJoint | null;
  readonly solids: readonly Solid[];
  readonly inertial?: Inertial;
}

/** A joint that takes commands. A bound that the model's file does not give is null. */
export interface ModelJoint {
  readonly name: string;
  readonly kind: "hinge" | "slide";
  readonly lower: number | null;
  readonly upper: number | null;
}

export interface Frame {
  readonly link: number;
  readonly pose: Pose;
}

export interface RobotModel {
  /** In the order of every joint vector. */
  readonly joints: readonly ModelJoint[];
  readonly links: readonly Link[];
  /** Every link and site, by name. */
  readonly frames: Readonly<Record<string, Frame>>;
  /** The name of the tool's frame. */
  readonly tool: string;
  /** The tool frames of any other arms. */
  readonly otherTools?: readonly string[];
  /** Names of links that touch by design, beyond those joined directly. */
  readonly excludedPairs: readonly (readonly [string, string])[];
}

export function toolsOf({ tool, otherTools = [] }: RobotModel): string[] {
  return [tool, ...otherTools];
}

export interface Obstacle extends Solid {
  readonly name: string;
  /** Nothing is there, but the robot must stay out. */
  readonly keepOut: boolean;
}

export interface World {
  /** The least distance from the robot to an obstacle. */
  readonly clearanceM: number;
  /** The least distance between two links. */
  readonly selfClearanceM: number;
  /** A box in the base frame that the tool point stays inside. */
  readonly workspace: { readonly min: Vec3; readonly max: Vec3 } | null;
  readonly obstacles: readonly Obstacle[];
  /** For an arm on a mobile base: obstacles in the map's frame, which count once the arm is placed there. */
  readonly mapped?: readonly Obstacle[];
}

/** Leave for some links, or the held part, to press on some obstacles. */
export interface Touch {
  readonly links: readonly string[];
  readonly surfaces: readonly string[];
  /** How far a command may reach into the surface. */
  readonly depthM: number;
  /** The fastest approach to the surface once within clearance of it. */
  readonly speedMps: number;
}

/** A gripped part, posed in the tool's frame. `Touch.links` can name it. */
export interface HeldPart extends Solid {
  readonly name: string;
}
