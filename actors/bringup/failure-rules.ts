import type { NodeSettings } from "../cell/bringup.ts";
import type { SupervisedNode } from "./node.ts";

const FIRST_BACKOFF_MS = 200;
const LONGEST_BACKOFF_MS = 10_000;

/** It only watches, so its failure restarts itself alone and leaves a gap. */
export const isWatcher = ({ role }: NodeSettings): boolean => role === "dashboard" || role === "recorder";

/** The permit needs its evidence. A node of unknown purpose counts. */
export const isCritical = ({ role, onFailure }: NodeSettings): boolean =>
  role !== "dashboard" && !(role === "recorder" && onFailure === "continue");

export const backoffMs = (restart: number): number =>
  Math.min(FIRST_BACKOFF_MS * 2 ** (restart - 1), LONGEST_BACKOFF_MS);

/** The failed node, those after it and those in its domain, and so on from each. With a bridge among them, all. */
export function restartedWith(failed: SupervisedNode, all: Iterable<SupervisedNode>): Set<SupervisedNode> {
  const reached = new Set([failed]);
  if (isWatcher(failed.settings)) return reached;
  const domains = new Set<readonly SupervisedNode[]>();
  for (const node of reached) {
    if (node.settings.role === "bridge") return new Set(all);
    for (const next of node.dependents) reached.add(next);
    if (!domains.has(node.domain)) for (const mate of node.domain) reached.add(mate);
    domains.add(node.domain);
  }
  return reached;
}
