import type { ChartName } from "../../machines/routing.ts";
import { chartOf } from "../story/cues.ts";
import type { Story } from "../story/story.ts";
import type { Step } from "./environment.ts";
import { PROMISE_NAMES } from "./promises.ts";
import type { Fault } from "./search.ts";

/** Long enough for the executor to answer a handoff between two steps. */
const TICKS_PER_STEP = 5;
const SHORTEST_STEP_MS = 20;
/** Left to their owners, these would move on between the steps. */
const ALWAYS_SCRIPTED: readonly ChartName[] = ["task", "proposer", "fallback", "authority"];

type Timed = Step & { readonly at: number };
type Stage = Pick<Story, "cell" | "skill" | "overrides">;

const chartFor = (step: Step): ChartName | null => (step.do === "event" ? chartOf(step.event) : null);

/** The steps of the safety chart as presses of the real stop input, or null if they are something else. */
function stopFaults(steps: readonly Timed[]): string[] | null {
  const faults: string[] = [];
  let pressedAt: number | null = null;
  for (const step of steps) {
    if (step.do !== "event" || chartFor(step) !== "safety") continue;
    if (step.event.type === "trip") {
      if (step.event.reason !== "EXTERNAL_STOP" || pressedAt !== null) return null;
      pressedAt = step.at;
    } else if (pressedAt !== null) {
      faults.push(`estop=${(step.at - pressedAt).toFixed(3)}@${pressedAt}`);
      pressedAt = null;
    }
  }
  return pressedAt === null ? faults : [...faults, `estop@${pressedAt}`];
}

/** The story expects the promises to be kept, so it fails until the fault is mended. */
export function asStory({ promise, message, steps }: Fault, stage: Stage, rateHz: number): Story {
  const stepMs = Math.max(SHORTEST_STEP_MS, Math.ceil((1000 * TICKS_PER_STEP) / rateHz));
  const timed = steps.map((step, index): Timed => ({ at: ((index + 1) * stepMs) / 1000, ...step }));
  const faults = stopFaults(timed);
  const inputs = faults ? timed.filter((step) => chartFor(step) !== "safety") : timed;
  return {
    version: 1,
    name: `breaks-${promise.toLowerCase()}`,
    description: message,
    ...stage,
    durationS: ((steps.length + 2) * stepMs) / 1000,
    scripted: [...new Set([...ALWAYS_SCRIPTED, ...inputs.flatMap((step) => chartFor(step) ?? [])])],
    faults: faults ?? [],
    inputs,
    expect: { promises: PROMISE_NAMES.filter((name) => name !== "recovery" || promise === name) },
  };
}
