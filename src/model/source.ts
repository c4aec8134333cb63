/** What a description says of a joint beyond its hard range. A limit that it does not state is infinite. */
export type StatedLimits = Readonly<Record<"lower" | "upper" | "velocity" | "acceleration" | "jerk", number>>;

export const NONE_STATED: StatedLimits = {
  lower: -Infinity,
  upper: Infinity,
  velocity: Infinity,
  acceleration: Infinity,
  jerk: Infinity,
};

/** A description as MuJoCo can compile it. It exists only in memory. */
export interface ModelSource {
  readonly file: string;
  /** MJCF, which stands in for `file`. */
  readonly xml: string;
  /** Whether `xml` was made from a URDF, so that its lines are not the file's. */
  readonly isTranslated?: boolean;
  /** What it includes or names, by absolute path. */
  readonly files: ReadonlyMap<string, Uint8Array | string>;
  /** By mesh name, the file that was not found. Only a mesh that collides is missed. */
  readonly missingMeshes: ReadonlyMap<string, string>;
  /** Only a new cell asks. A cell that exists has its own limits. */
  readonly statedLimits: (joint: string) => StatedLimits;
}

/** The same model with more sections at its end. */
export function extended(source: ModelSource, sections: string): ModelSource {
  return { ...source, xml: source.xml.replace(/<\/mujoco\s*>\s*$/, (end) => sections + end) };
}
