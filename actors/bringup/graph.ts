import type { BringupSettings } from "../cell/bringup.ts";

export interface Ordering {
  /** Stage 1 needs nothing. Each other node is one stage after the latest that it needs. */
  readonly stages: ReadonlyMap<string, number>;
  /** Each begins and ends with the same node. */
  readonly cycles: readonly (readonly string[])[];
}

/** Visits each node once. A need that names no node is passed over. */
export function orderOf(nodes: BringupSettings["nodes"]): Ordering {
  const stages = new Map<string, number>();
  const cycles: string[][] = [];
  const visit = (name: string, trail: readonly string[]): number => {
    if (trail.includes(name)) cycles.push([...trail.slice(trail.indexOf(name)), name]);
    else if (Object.hasOwn(nodes, name) && !stages.has(name)) {
      const here = [...trail, name];
      stages.set(name, 1 + Math.max(0, ...nodes[name].needs.map((need) => visit(need, here))));
    }
    return stages.get(name) ?? 0;
  };
  for (const name of Object.keys(nodes)) visit(name, []);
  return { stages, cycles };
}
