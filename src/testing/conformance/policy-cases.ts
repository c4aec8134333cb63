import { setImmediate as nextTurn } from "node:timers/promises";
import type { Cell } from "../../../actors/cell/cell.ts";
import { type Card, resolveSkill } from "../../../actors/cell/resolve-skill.ts";
import type { Frame } from "../../cameras/frame.ts";
import { InputError } from "../../errors.ts";
import { asPolicy, labelOf, type Policy, type PolicyFunction } from "../../policy/policy.ts";
import { checkKeys, checkOptions } from "../../runtime/options.ts";
import { within } from "../../within.ts";
import { type Case, caseOf, checkCell, checkFactory, closing, demand, type Factory } from "../case.ts";
import { PolicyBench } from "./policy-bench.ts";

const ABORT_WITHIN_MS = 250;
/** A URL's user and password, or a parameter that is named like a credential. */
const CREDENTIAL = /\/\/[^/\s]+@|(key|token|secret|password)=|bearer /i;

export interface PolicyCaseOptions {
  readonly cell: Cell;
  readonly policy: Factory<Policy | PolicyFunction>;
  /** By default the cell's first. */
  readonly skill?: string;
  /** Where the arm is said to stand. By default at home. */
  readonly pose?: readonly number[];
  /** One for each of the cell's cameras. */
  readonly frames?: Readonly<Record<string, Frame>>;
  /** What must not be in the policy's label or identity. */
  readonly secrets?: readonly string[];
}

type Check = (bench: PolicyBench, card: Card) => Promise<unknown>;

const checkReconnect: Check = async (bench, card) => {
  const first = JSON.stringify(await bench.connect());
  await bench.ask(card);
  demand(JSON.stringify(await bench.connect()) === first, "A second handshake gave another identity.");
  await bench.ask(card);
};

/** A first inference is often slow with warming up, so each check of a reply takes the second. */
async function warmUp(bench: PolicyBench, card: Card): Promise<void> {
  await bench.connect();
  await bench.ask(card);
}

const checkAdmission: Check = (bench, card) => warmUp(bench, card).then(() => bench.demandAdmitted(card));

const checkAge: Check = async (bench, card) => {
  await warmUp(bench, card);
  const { latencyMs } = await bench.ask(card);
  const limitMs = card.chunks.maxObservationAgeMs;
  demand(latencyMs <= limitMs, `A reply took ${Math.round(latencyMs)} ms, and the limit is ${limitMs}.`);
};

const checkAbort: Check = async (bench, card) => {
  await warmUp(bench, card);
  const abort = new AbortController();
  const ended = Promise.allSettled([(async () => bench.policy.infer(bench.observation, abort.signal))()]);
  await nextTurn();
  abort.abort();
  await within(ended, new AbortController(), ABORT_WITHIN_MS).catch(() => {
    throw new Error(
      `\`infer\` went on for ${ABORT_WITHIN_MS} ms after its signal aborted. Pass the signal on.`,
    );
  });
  await warmUp(bench, card);
};

const checkReset: Check = async (bench, card) => {
  await warmUp(bench, card);
  await bench.inTime((signal) => bench.policy.reset?.(signal));
  await bench.ask(card);
};

async function checkSecrets(bench: PolicyBench, secrets: readonly string[]): Promise<void> {
  const { checkpoint, configHash } = await bench.connect();
  const texts = { checkpoint, configHash, label: labelOf(bench.policy) };
  for (const [key, text] of Object.entries(texts)) {
    const leaks = CREDENTIAL.test(text) || secrets.some((secret) => secret !== "" && text.includes(secret));
    demand(!leaks, `Its \`${key}\` holds a secret, and would go into every record.`);
  }
}

const checkClosing: Check = async (bench) => {
  await bench.connect();
  await bench.inTime(() => bench.policy.close?.());
  await bench.inTime(() => bench.policy.close?.());
};

/** What every policy must do, under the contract of each card that asks it for actions. No robot is opened. */
export function policyCases(options: PolicyCaseOptions): Case[] {
  checkKeys(options, ["cell", "policy", "skill", "pose", "frames", "secrets"]);
  checkCell(options.cell);
  const { cell, policy: make, pose = cell.robot.home, frames = {}, secrets = [] } = options;
  checkFactory("policy", make);
  checkOptions({ cell, skill: options.skill, policy: () => [] }, []);
  const skill = resolveSkill(cell, options.skill);
  const cards = skill.cards.filter(({ usesPolicy, offer }) => usesPolicy && !offer);
  if (cards.length === 0)
    throw new InputError(`Skill "${skill.name}" asks no policy for actions. Give another as \`skill\`.`);
  const benchCase = (name: string, check: Check, card = cards[0]): Case =>
    caseOf(name, async () => {
      const policy = asPolicy(await make(cell));
      await closing(policy, () => check(new PolicyBench(policy, { cell, pose, frames }, skill), card));
    });
  return [
    benchCase("makes a handshake that the cell allows", (bench) => bench.connect()),
    benchCase("connects again as the same policy", checkReconnect),
    ...cards.flatMap((card) => [
      benchCase(`gives a reply that is admitted on ${card.name}`, checkAdmission, card),
      benchCase(`replies within the age limit on ${card.name}`, checkAge, card),
    ]),
    benchCase("heeds an abort, and answers afterwards", checkAbort),
    benchCase("answers after a reset", checkReset),
    benchCase("has no secret in its label or identity", (bench) => checkSecrets(bench, secrets)),
    benchCase("can be closed twice", checkClosing),
  ];
}
