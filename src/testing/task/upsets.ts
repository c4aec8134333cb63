import type { Card } from "../../../actors/cell/resolve-skill.ts";
import { demand } from "../case.ts";
import { stateOf } from "../moves.ts";
import type { Stage } from "./stage.ts";
import { comeToRest, getUnderWay, recover, TooLate, Unplayable } from "./walk.ts";

const WATCH_MS = 200;
const JOG_SHARE = 0.02;

/** Something from outside that interrupts a card. */
export interface Upset {
  readonly name: string;
  readonly canMeet?: (card: Card) => boolean;
  begin(stage: Stage): void;
  /** Once the task is held and the arm is at rest. */
  meanwhile?(stage: Stage): Promise<void>;
}

async function resetStop(stage: Stage): Promise<void> {
  stage.stopIsOn = false;
  await stage.until("the stop input go off", () => stage.stateOf("safety") !== "TRIPPED");
  stage.runtime.human.reset();
  const moves = (): boolean =>
    stage.command?.holder !== "NONE" || (!stage.driver.atRest && stage.command.mode === "position");
  demand(!(await stage.reaches(moves, WATCH_MS)), "P5: clearing the stop started motion.");
}

async function jogAndHandBack(stage: Stage): Promise<void> {
  const { human } = stage.runtime;
  await stage.until("the person get the lease", () => stage.stateOf("human") === "DRIVING");
  const { velocity } = stage.options.cell.limits;
  human.jog({ joints: velocity.map((limit, joint) => (joint === 0 ? JOG_SHARE * limit : 0)) });
  await stage.reaches(() => false, WATCH_MS);
  human.handBack();
}

export const UPSETS: readonly Upset[] = [
  { name: "a stop", begin: (stage) => Object.assign(stage, { stopIsOn: true }), meanwhile: resetStop },
  { name: "a hold", begin: (stage) => stage.runtime.human.hold() },
  { name: "a takeover", begin: (stage) => stage.runtime.human.takeOver(), meanwhile: jogAndHandBack },
  {
    name: "a lost policy",
    canMeet: ({ holder }) => holder === "proposer",
    begin: (stage) => Object.assign(stage, { policyIsDown: true }),
  },
];

/** Upsets the card, which must bring the arm to rest, and then has a person send the task on. */
export async function upsetCard(stage: Stage, card: Card, upset: Upset): Promise<void> {
  await getUnderWay(stage);
  const isInCard = (): boolean => stage.card?.name === card.name;
  const wasInCard = isInCard();
  upset.begin(stage);
  await stage.until(`${upset.name} hold the task`, () => !isInCard());
  const left = stage.moves.findLast(({ before }) => stateOf(before) === `${card.state}.${card.name}`);
  if (!wasInCard || left?.event.type !== "task.suspend")
    throw stage.hurried
      ? new Unplayable(`Unplayable. ${card.name} ended before ${upset.name}. ${stage.describe()}`)
      : new TooLate();
  await stage.until("its holder let go", () => stage.command?.holder !== card.holder);
  await comeToRest(stage);
  await upset.meanwhile?.(stage);
  const from = stage.moves.length;
  await recover(stage);
  const isBack = (): boolean =>
    stage.moves.slice(from).some(({ after }) => stateOf(after).endsWith(`.${card.resumeAt}`));
  await stage.until(`the task go on at ${card.resumeAt}`, isBack);
}
