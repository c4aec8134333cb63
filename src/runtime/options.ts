import { z } from "zod";
import type { Cell } from "../../actors/cell/cell.ts";
import { resolveSkill } from "../../actors/cell/resolve-skill.ts";
import { isEpisodeCard } from "../../actors/episodes/cards.ts";
import type { Inspector } from "../../actors/switchboard.ts";
import type { Extension } from "../../actors/task/guards.ts";
import type { Frame } from "../cameras/frame.ts";
import { InputError } from "../errors.ts";
import { checkInspector } from "../inspect/host-inspector.ts";
import type { Policy, PolicyFunction } from "../policy/policy.ts";
import { checkShadow } from "../shadow/check-shadow.ts";
import { closest } from "../suggest.ts";
import type { PaperOptions } from "../trial/papers.ts";
import type { RunOptions } from "./ending.ts";
import type { Streams } from "./host-view.ts";
import type { Person } from "./person.ts";
import type { Summary } from "./summary.ts";

/** What a runtime takes, on either thread. */
export interface CommonOptions extends PaperOptions {
  readonly policy: Policy | PolicyFunction;
  /** A candidate that sees the same observations. Its verdicts are only recorded. */
  readonly shadow?: Policy | PolicyFunction;
  /** By default the cell's first. */
  readonly skill?: string;
  /** For the planner and the faults. Default 0. */
  readonly seed?: number;
  /** Plays the skill this many times, each from the start pose, and then parks the arm. */
  readonly episodes?: number;
  /** A folder for `record.mcap` and `summary.json`. Without one, nothing is written. */
  readonly record?: string;
  /** Each `kind[=value][@when]`. */
  readonly faults?: readonly string[];
  /** XState's inspector, such as the `inspect` of `await openInspector()`. */
  readonly inspect?: Inspector;
}

/** What a runtime offers, on either thread. */
export interface RuntimeBase extends Streams {
  readonly human: Person;
  /** What the hardware rule made of this run, before it begins. Null for a simulated robot. */
  readonly trial: Summary["trial"];
  readonly executor: Summary["executor"];
  /** Gives Reins a camera's newest frame. False if it is a repeat or corrupt, and so proves nothing. */
  pushFrame(camera: string, frame: Frame): boolean;
  /** Runs to the end, then closes. */
  run(options?: RunOptions): Promise<Summary>;
  /** Brings the robot to rest, seals the record, and closes the robot and the policy. */
  close(): Promise<Summary>;
}

const COMMON_KEYS = [
  "cell",
  "policy",
  "shadow",
  "skill",
  "seed",
  "episodes",
  "record",
  "ledger",
  "faults",
  "trial",
  "manifest",
  "inspect",
];

/** A misspelt limit would otherwise be no limit. */
export function checkKeys(options: object, known: readonly string[]): void {
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  throw new InputError(
    `There is no option "${unknown}" here. Try ${closest(unknown, known) ?? known.join(", ")}.`,
  );
}

function checkEpisodes({ cell, episodes, skill = Object.keys(cell.skills)[0] }: CommonOptions): void {
  if (episodes === undefined) return;
  if (!z.int().positive().safeParse(episodes).success)
    throw new InputError(`\`episodes\` is ${episodes}. Give a whole number above 0.`);
  if (resolveSkill(cell, skill).isMission)
    throw new InputError(
      `Skill "${skill}" is a mission, which runs once. Leave \`episodes\` out, or use a campaign.`,
    );
  const taken = cell.skills[skill].cards.find(({ name }) => isEpisodeCard(name));
  if (taken)
    throw new InputError(`Skill "${skill}": episodes need the card name "${taken.name}". Rename that card.`);
}

export function checkCellAndSkill(cell: Cell, skill: string | undefined): void {
  if (typeof cell?.hash !== "string") throw new InputError("`cell` is no cell. Pass `await loadCell(file)`.");
  const skills = Object.keys(cell.skills);
  if (skill !== undefined && !skills.includes(skill)) {
    throw new InputError(
      `Cell "${cell.name}" has no skill "${skill}". Try ${closest(skill, skills) ?? skills.join(", ")}.`,
    );
  }
}

export function checkOptions(options: CommonOptions, ownKeys: readonly string[]): void {
  const { cell, policy, skill, seed = 0 } = options;
  checkKeys(options, [...COMMON_KEYS, ...ownKeys]);
  checkCellAndSkill(cell, skill);
  if (typeof policy !== "function" && typeof policy?.infer !== "function") {
    throw new InputError(
      "`policy` is no policy. Pass a function, an object with `infer`, or `standIn(cell)`.",
    );
  }
  checkEpisodes(options);
  checkInspector(options.inspect);
  checkShadow(policy, options.shadow);
  if (!z.uint32().safeParse(seed).success) {
    throw new InputError(`The seed is ${seed}. Give a whole number from 0 to ${2 ** 32 - 1}.`);
  }
}

export function checkRunOptions(options: RunOptions): void {
  const { durationS } = options;
  checkKeys(options, ["durationS", "attended", "watchable", "signal"]);
  if (durationS === undefined || durationS > 0) return;
  throw new InputError(`durationS is ${durationS}. Give a number of seconds above 0.`);
}

/** The guards that a cell names must be the ones that its hash covers. */
export function checkExtension({ extension: wanted, name }: Cell, given: Extension | undefined): void {
  if (!wanted || wanted.guards.length === 0) return;
  if (given?.name === wanted.name && given.version === wanted.version) return;
  const found = given ? `${given.name} ${given.version} was given` : "none was given";
  throw new InputError(
    `Cell "${name}" needs the guards of extension ${wanted.name} ${wanted.version}, and ${found}. Pass it as \`extension\`, in a worker's \`module\`, or with --extension.`,
  );
}
