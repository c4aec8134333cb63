import type { Cell } from "../../actors/cell/cell.ts";
import { detached } from "../../actors/numbers.ts";
import type { RequestPacket } from "../../actors/packets.ts";
import type { Observation } from "./policy.ts";

/** A request in the policy's own terms, but for its images. It is a copy, since a policy may work in place. */
export function observe(cell: Cell, request: RequestPacket): Omit<Observation, "images"> {
  const { eventT, fingerprint, tool, parts, prompt, wants, skill, card, phase, mode, epoch, episode } =
    request;
  const state = { state: fingerprint.q, stateNames: cell.limits.joints, vectors: { state: fingerprint.q } };
  const world = detached({ q: fingerprint.q, tool, parts, ...state });
  return { t: eventT, ...world, prompt, wants, skill, card, phase, mode, epoch, episode, committed: null };
}
