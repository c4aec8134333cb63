import { factsOf } from "../../../machines/task.ts";
import type { Step } from "../explore.ts";
import { type Move, stateOf } from "../moves.ts";
import type { Stage } from "./stage.ts";
import { factsIn } from "./task-paths.ts";

/** How long a card is given to set the arm moving, and then to let it gather speed. */
const START_MS = 1000;
const UNDER_WAY_MS = 100;
/** A card with a shorter timeout would be over before the arm was under way. */
const SHORT_CARD_S = 3;
const RETRY_MS = 50;
/** The faults that the task raises when a card does not get its evidence. */
const OWN_FAULTS = ["CARD_FAILED", "NOT_VERIFIED", "SKILL_FAILED", "SKILL_DEADLINE"];

/** The robot and the policy did not bring about what a path needs. Nothing was shown, for or against. */
export class Unplayable extends Error {}

/** A card ended while the path waited for the arm to move. The path is then played again, hurried. */
export class TooLate extends Error {}

const hostGuardsOf = (stage: Stage): readonly string[] => stage.options.cell.extension?.guards ?? [];

/** Lets a card move the arm, so that what comes next meets it in motion. */
export async function getUnderWay(stage: Stage): Promise<void> {
  const { card, driver } = stage;
  if (stage.hurried || !card?.holder || (card.timeoutS ?? Infinity) < SHORT_CARD_S) return;
  const isLeft = (): boolean => stage.card !== card;
  await stage.reaches(() => isLeft() || (stage.command?.holder === card.holder && !driver.atRest), START_MS);
  if (await stage.reaches(isLeft, UNDER_WAY_MS)) throw new TooLate();
}

/** A person's way out of any hold or stop. */
export async function recover(stage: Stage): Promise<void> {
  Object.assign(stage, { stopIsOn: false, policyIsDown: false });
  const from = stage.moves.length;
  const resumed = (): boolean => stage.moves.slice(from).some(({ event }) => event.type === "task.resume");
  const endMs = stage.nowMs + stage.patienceMs;
  do {
    stage.runtime.human.reset();
    stage.runtime.human.resume();
  } while (!(await stage.reaches(resumed, RETRY_MS)) && stage.nowMs < endMs);
}

async function cause(stage: Stage, step: Step): Promise<void> {
  const { event } = step;
  const { human } = stage.runtime;
  if (event.type === "task.resume") return recover(stage);
  if (event.type === "person.abort") human.abort();
  if (event.type === "task.suspend" && event.forPerson) human.hold();
  if (event.type === "task.suspend" && !event.forPerson) stage.stopIsOn = true;
  if (factsIn(step).approved === true) human.approve();
  stage.gripIsEmpty = factsIn(step).gripped === false;
  stage.facts = factsIn(step);
}

/** A sighting lasts, so a card that is to fail for want of one must be kept blind from before it begins. */
function mustBeBlind({ skill }: Stage, coming: readonly Step[]): boolean {
  const step = coming.find(({ before }) => stateOf(before).includes("."));
  if (step?.event.type !== "card.failed") return false;
  const card = skill.card(stateOf(step.before).split(".")[1]);
  return factsOf(skill, card).some((fact) => fact === "partSeen" || fact === "partAtTarget");
}

/** A step that takes no transition is met by evidence that agrees with it, as far as a path can arrange. */
function agrees(stage: Stage, move: Move, step: Step): boolean {
  const heard = factsIn(move);
  const isOpen = (fact: string): boolean =>
    !hostGuardsOf(stage).includes(fact) && factsIn(step)[fact] === "unknown";
  const alike = Object.entries(factsIn(step)).every(([fact, truth]) => isOpen(fact) || heard[fact] === truth);
  return move.event.type === "evidence" && alike;
}

function missed(stage: Stage, step: Step, move: Move | undefined): Error {
  const instead = move ? `took "${move.taken.join('", "')}"` : "did nothing";
  const message = `Wanted "${step.taken[0] ?? step.label}", and the task ${instead}. ${stage.describe()}`;
  const isMeasured = ([fact, truth]: [string, unknown]): boolean =>
    truth !== "unknown" && fact !== "robotIsReady" && !hostGuardsOf(stage).includes(fact);
  const needsWorld = step.event.type === "card.failed" || Object.entries(factsIn(step)).some(isMeasured);
  const fault = stage.faults.at(-1);
  const isFaulty = move?.event.type === "task.suspend" && !OWN_FAULTS.includes(fault?.code ?? "");
  if (!needsWorld || isFaulty) return new Error(message);
  return new Unplayable(
    `Unplayable. ${message} Give a robot and a policy that cause it, or list it in \`except\`.`,
  );
}

/** Causes each step, unless the one before set it off, and checks that the real task does as the model. */
export async function walk(stage: Stage, steps: readonly Step[]): Promise<void> {
  let next = 0;
  for (const [index, step] of steps.entries()) {
    stage.blind = mustBeBlind(stage, steps.slice(index));
    stage.trembling = step.event.type === "card.failed";
    const isAnswer = (move: Move): boolean =>
      move.taken.length > 0 || (step.taken.length === 0 && agrees(stage, move, step));
    const answer = (): Move | undefined => {
      while (next < stage.moves.length && !isAnswer(stage.moves[next])) next++;
      return stage.moves[next];
    };
    if (!answer() && step === steps.at(-1)) await getUnderWay(stage);
    if (!answer()) await cause(stage, step);
    await stage.reaches(answer, stage.patienceMs);
    const move = stage.moves[next++];
    const isSame = move?.taken.join() === step.taken.join() && stateOf(move.after) === stateOf(step.after);
    if (!isSame) throw missed(stage, step, move);
    Object.assign(stage, { facts: {}, blind: false, trembling: false, gripIsEmpty: false });
  }
}

/** A compliant arm may never stand quite still. */
export function comeToRest(stage: Stage): Promise<void> {
  return stage.until(
    "the commands come to rest",
    () => stage.driver.atRest || stage.command?.mode !== "position",
  );
}

/** Ends a path with a hold, so that its last stop is checked too. */
export async function windDown(stage: Stage): Promise<void> {
  await stage.reaches(() => false, UNDER_WAY_MS);
  stage.runtime.human.hold();
  await stage.tick();
  await comeToRest(stage);
}
