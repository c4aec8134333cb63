import { z } from "zod";
import { promptSchema } from "../../actors/cell/episodes.ts";
import type { HumanRequest } from "../../actors/inputs.ts";
import { InputError } from "../errors.ts";
import type { CommonOptions } from "./options.ts";

const DEFAULT_JOG_MS = 150;
const LONGEST_JOG_MS = 1000;

/** Joint velocities, the tool's twist in the arm's base frame, or a mobile base's [vx, vy, yawRate]. It lapses after `forMs`: repeat it to go on. */
export type Jog = (
  | { readonly joints: readonly number[] }
  | { readonly tool: readonly number[] }
  | { readonly base: readonly number[] }
) & {
  readonly forMs?: number;
};

/** A person's requests. Each takes effect on the next tick. */
export interface Person {
  /** Stops the arm and holds it. */
  hold(): void;
  /** Stops the arm and takes the lease. */
  takeOver(): void;
  /** Counts only while the person holds the lease. Going from the arm to the base, or back, is a handoff at rest. */
  jog(jog: Jog): void;
  /** Gives the lease back, and lets the task go on. */
  handBack(): void;
  /** Lets the task go on after a hold, or after a stop has been reset. */
  resume(): void;
  /** Clears a latched stop whose cause is gone. It starts no motion. */
  reset(): void;
  /** Makes the guard `approved` true for the card in force. Between episodes it means "go on". */
  approve(): void;
  /** Ends the episode in progress with this verdict. */
  verdict(verdict: "success" | "failure"): void;
  /** Sets the prompt of the next episode to begin. */
  nextPrompt(prompt: string): void;
  /** Holds, and ends the task as failed. */
  abort(): void;
  /** Holds. For the rest of the run only the previous tuple's checkpoint may drive, after a `resume`. */
  rollBack(): void;
}

type PersonOptions = Pick<CommonOptions, "cell" | "skill" | "trial" | "manifest">;

/** The prompt is part of a tuple, so one that is pinned takes no other. */
function checkPinnedPrompt({ cell, skill, trial, manifest }: PersonOptions, prompt: string): void {
  const known = [cell.skills[skill ?? Object.keys(cell.skills)[0]].prompt, ...cell.episodes.prompts];
  if (!(trial || manifest) || known.includes(prompt)) return;
  throw new InputError(
    "That prompt is not part of this run's tuple. Add it to episodes.prompts, and promote again.",
  );
}

export function personFor(options: PersonOptions, send: (request: HumanRequest) => void): Person {
  const jointCount = options.cell.limits.joints.length;
  const numbers = (length: number) => z.array(z.number().transform((value) => value + 0)).length(length);
  const forMs = z.number().positive().max(LONGEST_JOG_MS).default(DEFAULT_JOG_MS);
  const jogSchema = z.union([
    z.strictObject({ joints: numbers(jointCount), forMs }),
    z.strictObject({ tool: numbers(6), forMs }),
    z.strictObject({ base: numbers(3), forMs }),
  ]);
  return {
    hold: () => send({ action: "hold" }),
    takeOver: () => send({ action: "takeover" }),
    handBack: () => send({ action: "handback" }),
    resume: () => send({ action: "resume" }),
    reset: () => send({ action: "reset" }),
    approve: () => send({ action: "approve" }),
    abort: () => send({ action: "abort" }),
    rollBack: () => send({ action: "rollback" }),
    verdict(verdict) {
      if (verdict !== "success" && verdict !== "failure")
        throw new InputError('A verdict is "success" or "failure". Give one of the two.');
      send({ action: "verdict", verdict });
    },
    nextPrompt(prompt) {
      if (!promptSchema.safeParse(prompt).success)
        throw new InputError(`A prompt is text. Give at most ${promptSchema.maxLength} characters.`);
      checkPinnedPrompt(options, prompt);
      send({ action: "nextPrompt", prompt });
    },
    jog(raw) {
      const { data: jog } = jogSchema.safeParse(raw);
      if (!jog) {
        throw new InputError(
          `A jog needs \`joints\` (${jointCount} finite numbers) or \`tool\` (6)${options.cell.base ? " or `base` (3)" : ""}, and a \`forMs\` of at most ${LONGEST_JOG_MS}.`,
        );
      }
      const request = { action: "jog", forMs: jog.forMs } as const;
      if ("joints" in jog) send({ ...request, space: "joint", velocity: jog.joints });
      else if ("tool" in jog) send({ ...request, space: "tool", velocity: jog.tool });
      else if (options.cell.base) send({ ...request, space: "base", velocity: jog.base });
      else
        throw new InputError(`Cell "${options.cell.name}" has no base. Jog its \`joints\` or its \`tool\`.`);
    },
  };
}
