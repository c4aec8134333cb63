import type { Facts } from "../../../machines/signals.ts";
import type { Exploration, Step } from "../explore.ts";
import { stateOf } from "../moves.ts";
import { type Path, pathsThrough } from "../paths.ts";

export const factsIn = ({ event }: Pick<Step, "event">): Facts => event.facts ?? {};

/** The card stays in the chart, and a hold follows at once. */
export const givesUp = ({ taken, before, after }: Step): boolean =>
  taken.length > 0 && before.context.attempt === after.context.attempt && stateOf(before) === stateOf(after);

/** Whether a runtime can bring a step of the task's model about. */
export function possible({ event, label, before, taken }: Step): boolean {
  const validating = before.matches("VALIDATE") && event.type === "evidence";
  // A resume is validated on its own tick, and a robot that is not ready is a fault of its own.
  if (validating)
    return before.context.resumeAt ? label === "evidence robotIsReady" : event.facts.robotIsReady === true;
  // An aborted task is already held for a person.
  if (before.matches("ABORT")) return label === "task.suspend";
  return taken.length > 0 || event.type === "evidence";
}

/** The task is in these states for too short a time for a person or a stop to find it there. */
const isFleeting = ({ before, event }: Step): boolean =>
  event.type === "task.suspend" && (before.matches("IDLE") || before.matches("VALIDATE"));

/** Paths through a task's model that a runtime can be led along, by way of none of the excepted transitions. */
export class TaskPaths {
  constructor(
    private readonly exploration: Exploration,
    private readonly hostGuards: readonly string[],
    private readonly except: readonly string[],
  ) {}

  /** One for each transition, and one for each answer of the host's guards that must not move the task. */
  all(): Path[] {
    const answersIn = (step: Step): string =>
      this.hostGuards
        .filter((guard) => guard in factsIn(step))
        .map((guard) => `${guard} is ${factsIn(step)[guard]}`)
        .join(", ");
    // With these answers it is Reins' own guards that decide, and they cannot be told what to say.
    const caseOf = (step: Step): string => `${step.fromKey} ${answersIn(step)}`;
    const undecided = new Set(this.exploration.steps.filter(({ taken }) => taken.length > 0).map(caseOf));
    return this.to((step) => {
      if (step.taken.length > 0) return step.taken;
      const stays = answersIn(step) !== "" && !undecided.has(caseOf(step));
      return stays ? [`${stateOf(step.before)}: stays when ${answersIn(step)}`] : [];
    });
  }

  /** The shortest way into each state. */
  ways(): Map<string, readonly Step[]> {
    const paths = this.to(({ after }) => [stateOf(after)]);
    return new Map(paths.map(({ goals, steps }) => [goals[0], steps]));
  }

  private to(goalsOf: (step: Step) => readonly string[]): Path[] {
    const isExcepted = ({ taken }: Step): boolean => taken.some((name) => this.except.includes(name));
    const canTake = (step: Step): boolean => possible(step) && !isFleeting(step) && !isExcepted(step);
    return pathsThrough(this.exploration, { goalsOf, canTake, mustBeLast: givesUp });
  }
}
