import { loadCell } from "../cell/load-cell.ts";
import { messageOf } from "../errors.ts";
import type { Streams } from "../runtime/host-view.ts";
import { createRuntime, type Runtime } from "../runtime/runtime.ts";
import type { Summary } from "../runtime/summary.ts";
import { simulate } from "../sim/simulate.ts";
import { checkStory } from "./check-story.ts";
import { judge } from "./judge.ts";
import { ScriptedPerson } from "./scripted-person.ts";
import { scriptedPolicy } from "./scripted-policy.ts";
import type { CheckedStory, Story } from "./story.ts";
import { Trace } from "./trace.ts";

export interface StoryOptions {
  /** A folder for the record. Without one, nothing is written. */
  readonly record?: string;
  /** Aborting stops the robot, then seals the record. */
  readonly signal?: AbortSignal;
  /** Called before the first tick, to subscribe. */
  readonly watch?: (streams: Streams) => void;
}

export interface StoryResult {
  readonly passed: boolean;
  /** One sentence for each expectation that was not met. */
  readonly failures: string[];
  readonly summary: Summary;
}

async function stage(story: CheckedStory, record?: string): Promise<{ runtime: Runtime; periodMs: number }> {
  const { overrides, skill, seed, faults } = story;
  const cell = await loadCell(story.cell, { overrides });
  const policy = scriptedPolicy(cell, story);
  const robot = await simulate(cell, { seed });
  try {
    const runtime = await createRuntime({ cell, robot, policy, skill, seed, faults, record });
    return { runtime, periodMs: 1000 / cell.robot.rateHz };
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
  const { runtime, periodMs } = await stage(story, options.record);
  const trace = new Trace(runtime);
  const person = new ScriptedPerson(story.inputs, runtime.human, trace);
  const errors = new Set<string>();
  runtime.errors$.subscribe((error) => errors.add(messageOf(error)));
  runtime.states$.subscribe(({ t }) => person.act(t + periodMs));
  options.watch?.(runtime);
  person.act(0);
  const attended = story.inputs.length > 0;
  const summary = await runtime.run({ durationS: story.durationS, attended, signal: options.signal });
  const failures = [...errors, ...person.unmade(), ...judge(story.expect, summary, trace)];
  return { passed: failures.length === 0, failures, summary };
}
