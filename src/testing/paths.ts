import { createShortestPathsGen } from "@xstate/test";
import { fromTransition, initialTransition } from "xstate";
import type { Exploration, Step } from "./explore.ts";

export interface Path {
  /** What its last step is there to show. */
  readonly goals: readonly string[];
  readonly steps: readonly Step[];
}

export interface PathOptions {
  /** What a step shows. By default the transitions that it takes. */
  readonly goalsOf?: (step: Step) => readonly string[];
  /** Whether the system under test can be made to take a step. */
  readonly canTake?: (step: Step) => boolean;
  /** Whether a step sets off more in that system, so that no other can be chosen to follow it. */
  readonly mustBeLast?: (step: Step) => boolean;
}

type Walk = { readonly type: "walk"; readonly step: Step };

function byOrigin(steps: readonly Step[]): Map<string, Step[]> {
  const groups = new Map<string, Step[]>();
  for (const step of steps) groups.set(step.fromKey, [...(groups.get(step.fromKey) ?? []), step]);
  return groups;
}

/** The shortest way to each key, nearest first. It walks the steps already found, not the chart again. */
function shortestWays(initialKey: string, steps: readonly Step[]): { key: string; way: Step[] }[] {
  const onward = byOrigin(steps);
  const walker = fromTransition((_: string, { step }: Walk) => step.toKey, initialKey);
  const [fromState] = initialTransition(walker);
  const paths = createShortestPathsGen<typeof fromState, Walk, unknown>()(walker, {
    fromState,
    serializeState: ({ context }) => context,
    serializeEvent: ({ step }) => step.label,
    events: ({ context }) => (onward.get(context) ?? []).map((step): Walk => ({ type: "walk", step })),
  });
  return paths
    .map(({ state, steps }) => ({ key: state.context, way: steps.slice(1).map(({ event }) => event.step) }))
    .sort((a, b) => a.way.length - b.way.length);
}

/** For each goal that can be reached, one shortest path that ends in it. */
export function pathsThrough({ initialKey, steps }: Exploration, options: PathOptions = {}): Path[] {
  const { goalsOf = ({ taken }) => taken, canTake = () => true, mustBeLast = () => false } = options;
  const usable = steps.filter(canTake);
  const onward = byOrigin(usable);
  const passable = usable.filter((step) => !mustBeLast(step));
  const met = new Set<string>();
  const paths: Path[] = [];
  for (const { key, way } of shortestWays(initialKey, passable)) {
    for (const step of onward.get(key) ?? []) {
      const goals = goalsOf(step).filter((goal) => !met.has(goal));
      for (const goal of goals) met.add(goal);
      if (goals.length > 0) paths.push({ goals, steps: [...way, step] });
    }
  }
  return paths;
}
