import type { Person } from "../runtime/person.ts";
import type { Cue } from "./cues.ts";
import type { CheckedStory } from "./story.ts";
import type { Trace } from "./trace.ts";

type TimedInput = CheckedStory["inputs"][number];

/** Makes a story's requests, each when its moment has come. */
export class ScriptedPerson {
  constructor(
    private waiting: readonly TimedInput[],
    private readonly person: Person,
    private readonly trace: Trace,
    private readonly give: (cue: Cue) => void,
  ) {}

  /** Call before the tick at `nowMs`. */
  act(nowMs: number): void {
    const due = this.waiting.filter((input) => this.trace.timeOf(input) <= nowMs);
    if (due.length === 0) return;
    this.waiting = this.waiting.filter((input) => !due.includes(input));
    for (const input of due) this.request(input);
  }

  /** A story that did not get to make all its requests has not shown what it claims. */
  unmade(): string[] {
    return this.waiting.map((input) => `inputs: the moment for ${input.do} at ${input.at} never came.`);
  }

  private request(input: TimedInput): void {
    if (input.do === "jogJoints") this.person.jog({ joints: input.velocity, forMs: input.forMs });
    else if (input.do === "jogTool") this.person.jog({ tool: input.velocity, forMs: input.forMs });
    else if (input.do === "jogBase") this.person.jog({ base: input.velocity, forMs: input.forMs });
    else if (input.do === "event") this.give(input.event);
    else if (input.do === "verdict") this.person.verdict(input.verdict);
    else this.person[input.do]();
  }
}
