import type { Cell } from "../../actors/cell/cell.ts";
import { chartsOf } from "../../actors/core.ts";
import { skillToRun } from "../../actors/episodes/cards.ts";
import type { Extension } from "../../actors/task/guards.ts";
import type { ChartChanges } from "../../machines/root.ts";
import { loadCell } from "../cell/load-cell.ts";
import { InputError, messageOf } from "../errors.ts";
import { statesOf } from "../faults/spec.ts";
import type { ModelSource } from "../model/source.ts";
import type { Streams } from "../runtime/host-view.ts";
import { type Runtime, stageRuntime } from "../runtime/runtime.ts";
import { Session, type SessionOptions } from "../runtime/session.ts";
import type { Summary } from "../runtime/summary.ts";
import { simulate } from "../sim/simulate.ts";
import { closest } from "../suggest.ts";
import { checkStory } from "./check-story.ts";
import { inputOf } from "./cues.ts";
import { judge } from "./judge.ts";
import { PromiseWatch } from "./promise-watch.ts";
import { ScriptedPerson } from "./scripted-person.ts";
import { scriptedPolicy } from "./scripted-policy.ts";
import type { CheckedStory, Story } from "./story.ts";
import { Trace } from "./trace.ts";

export interface StoryOptions {
  /** A folder for the record. Without one, nothing is written. */
  readonly record?: string;
  /** Aborting stops the robot, then seals the record. */
  readonly signal?: AbortSignal;
  /** Holds the story to wall time, for a person to follow. */
  readonly watchable?: boolean;
  /** The host's guards and skills, if the cell names any. */
  readonly extension?: Extension;
  /** To play in the place of the cell's own. */
  readonly charts?: ChartChanges;
  /** Called before the first tick, to subscribe. */
  readonly watch?: (streams: Streams) => void;
  /** The story's cell, with its overrides, and its model files. With these no file is read. */
  readonly loaded?: { readonly cell: Cell; readonly scene: ModelSource };
}

export interface StoryResult {
  readonly passed: boolean;
  /** One sentence for each expectation that was not met. */
  readonly failures: string[];
  readonly summary: Summary;
}

/** A state that does not exist is never entered, so a typo here would pass for ever. */
function checkNever({ name, skill, episodes, expect }: CheckedStory, cell: Cell): void {
  if (expect.never.length === 0 || (skill !== undefined && !Object.hasOwn(cell.skills, skill))) return;
  const states = statesOf(chartsOf(cell, skillToRun(cell, skill, episodes)));
  const unknown = expect.never.find((state) => !states.includes(state));
  if (unknown === undefined) return;
  const fix = closest(unknown, states) ?? states.join(", ");
  throw new InputError(`story ${name}: expect.never: there is no state or card "${unknown}". Try ${fix}.`);
}

async function stage(
  story: CheckedStory,
  options: StoryOptions,
): Promise<{ runtime: Runtime; session: Session }> {
  const { overrides, skill, seed, episodes, faults } = story;
  const { record, extension, charts, loaded } = options;
  if (charts && record !== undefined)
    throw new InputError("A record of changed charts would not replay. Leave out `record` or `charts`.");
  const cell = loaded?.cell ?? (await loadCell(story.cell, { overrides, extension }));
  checkNever(story, cell);
  const policy = scriptedPolicy(cell, story);
  const robot = await simulate(cell, { seed, scene: loaded?.scene });
  let session!: Session;
  const open = (sessionOptions: SessionOptions): Session => {
    session = new Session({ ...sessionOptions, charts });
    return session;
  };
  try {
    const runtime = await stageRuntime(
      { cell, robot, policy, skill, seed, episodes, faults, record, extension },
      open,
    );
    return { runtime, session };
  } catch (error) {
    robot.close();
    throw error;
  }
}

/**
 * Plays a story in the simulator, on the virtual clock.
 * @throws InputError if the story, its cell or one of its faults is malformed.
 */
export async function runStory(given: Story, options: StoryOptions = {}): Promise<StoryResult> {
  const story = checkStory(given);
  const { runtime, session } = await stage(story, options);
  const periodMs = 1000 / session.options.cell.robot.rateHz;
  const promises = new PromiseWatch(session.core);
  if (story.scripted.length > 0) session.inbox.put({ type: "script", charts: story.scripted });
  const trace = new Trace(runtime);
  const person = new ScriptedPerson(story.inputs, runtime.human, trace, (cue) =>
    session.inbox.put(inputOf(cue, promises.lastOffer)),
  );
  const errors = new Set<string>();
  runtime.errors$.subscribe((error) => errors.add(messageOf(error)));
  runtime.states$.subscribe(({ t }) => person.act(t + periodMs));
  options.watch?.(runtime);
  person.act(0);
  const attended = story.inputs.length > 0;
  const { signal, watchable } = options;
  const summary = await runtime.run({ durationS: story.durationS, attended, signal, watchable });
  const failures = [
    ...errors,
    ...promises.failures(story.expect.promises),
    ...person.unmade(),
    ...judge(story.expect, summary, trace),
  ];
  return { passed: failures.length === 0, failures, summary };
}
