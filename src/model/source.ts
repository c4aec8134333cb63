import type { XmlNode } from "./xml.ts";

/** A description as MuJoCo can compile it. It is plain data, since it crosses threads. */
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
  /** By name: the joints of a URDF, which say more than MJCF can. */
  readonly urdfJoints?: ReadonlyMap<string, XmlNode>;
}

/** The same model with more sections at its end. */
export function extended(source: ModelSource, sections: string): ModelSource {
  return { ...source, xml: source.xml.replace(/<\/mujoco\s*>\s*$/, (end) => sections + end) };
}
