import type { Cell } from "../../actors/cell/cell.ts";
import { InputError } from "../errors.ts";
import type { Observation, Policy } from "../policy/policy.ts";
import { easeThrough } from "../policy/scripted-path.ts";
import { standIn } from "../policy/stand-in.ts";
import type { CheckedStory } from "./story.ts";

type ScriptedReply = CheckedStory["policy"]["replies"][number];

/** The stand-in, on the story's path and with the story's changes to its replies. */
export function scriptedPolicy(cell: Cell, { name, seed, policy: script }: CheckedStory): Policy {
  const { home } = cell.robot;
  if (script.path?.some(({ q }) => q.length !== home.length)) {
    throw new InputError(`story "${name}": each q of policy.path needs ${home.length} numbers, one a joint.`);
  }
  const base = standIn(cell, { seed, path: script.path && easeThrough(home, script.path) });
  const counts = script.replies.map(() => 0);
  const changesFor = (observation: Observation): ScriptedReply[] =>
    script.replies.filter(({ card = observation.card, request }, index) => {
      if (card !== observation.card) return false;
      counts[index]++;
      return request === undefined || request === counts[index];
    });
  return {
    simulated: true,
    label: base.label,
    connect: async (signal) => base.connect?.(signal),
    reset: (signal) => base.reset?.(signal),
    async infer(observation, signal) {
      const { error, ...changes }: ScriptedReply = Object.assign({}, ...changesFor(observation));
      if (error !== undefined) throw new Error(error);
      const reply = await base.infer(observation, signal);
      return { ...("actions" in reply ? reply : { actions: reply }), ...changes };
    },
  };
}
