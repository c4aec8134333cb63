import { orderOf } from "../../actors/bringup/graph.ts";
import { type NodeSettings, PROBE_KINDS } from "../../actors/cell/bringup.ts";
import type { Cell } from "../../actors/cell/cell.ts";

export interface GraphRow
  extends Pick<NodeSettings, "role" | "needs" | "once" | "restarts" | "startTimeoutS"> {
  readonly name: string;
  /** The length of the longest chain of needs that ends with this node. */
  readonly stage: number;
  /** Null if the program reports its own evidence. */
  readonly probe: (typeof PROBE_KINDS)[number] | null;
  readonly maxAgeMs: number;
}

/** The bring-up's nodes in an order in which they can start. Commands are left out, since they may hold secrets. */
export function graphOf({ bringup }: Cell): GraphRow[] {
  const nodes = bringup?.nodes ?? {};
  const { stages } = orderOf(nodes);
  const rows = Object.entries(nodes).map(([name, node]): GraphRow => {
    const { role, needs, once, restarts, startTimeoutS } = node;
    const probe = PROBE_KINDS.find((kind) => node.probe?.[kind] !== undefined) ?? null;
    const { maxAgeMs } = node.evidence;
    return {
      name,
      stage: stages.get(name) ?? 1,
      role,
      needs,
      once,
      probe,
      maxAgeMs,
      startTimeoutS,
      restarts,
    };
  });
  return rows.sort((a, b) => a.stage - b.stage);
}
