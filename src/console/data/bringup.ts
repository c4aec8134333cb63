import { join } from "node:path";
import type { BringupManifest } from "../../../actors/bringup/manifest.ts";
import type { InputPacket } from "../../../actors/packets.ts";
import { explainBringup } from "../../bringup/story.ts";
import { InputError } from "../../errors.ts";
import type { BringupNode } from "../protocol.ts";

/** The first permit that reached a runtime. Both clocks have its time. */
export interface FirstPermit {
  readonly serial: number;
  readonly t: number;
}

export function permitIn({ input, t }: InputPacket): FirstPermit | null {
  return input.type === "permit" && input.news.kind === "granted"
    ? { serial: input.news.permit.serial, t }
    : null;
}

/** The folder of the record that tells most of a bring-up. Null if the folder is not a bring-up's. */
export function recordOfBringup(folder: string): string | null {
  const story = explainBringup(folder);
  if (!story || story.record) return story?.record ?? null;
  const [failure] = story.failures;
  const why =
    story.ending?.why ?? (failure ? `${failure.node}: ${failure.why}` : "Its runtime has not started.");
  throw new InputError(
    `The bring-up in ${folder} has left no record to show. ${why} Use \`reins explain\` on it, or read ${story.logs}.`,
  );
}

/**
 * The first tick on the manifest's clock, early by the few ms that the permit took to arrive.
 * With no permit, the runtime's readiness or else its start is the nearest time that the manifest has.
 */
function firstTickMs(
  manifest: BringupManifest,
  isOwn: (record: string) => boolean,
  permit: FirstPermit | null,
): number {
  const issued = manifest.permits.find(({ serial }) => serial === permit?.serial);
  if (issued && permit) return issued.issuedAtMs - permit.t;
  const lives = Object.values(manifest.nodes).flatMap((node) => node.lives);
  const life = lives.find(({ record }) => record !== null && isOwn(record));
  return life?.ready?.heardAtMs ?? life?.startedAtMs ?? 0;
}

export function nodesOf(
  manifest: BringupManifest,
  folders: { readonly bringup: string; readonly record: string },
  permit: FirstPermit | null,
): BringupNode[] {
  const originMs = firstTickMs(
    manifest,
    (record) => join(folders.bringup, record) === folders.record,
    permit,
  );
  return Object.entries(manifest.nodes).map(([name, { role, needs, transitions }]) => ({
    name,
    role,
    needs,
    transitions: transitions.map(({ atMs, to, why }) => ({ t: atMs - originMs, to, why })),
  }));
}
