import type { CellSettings } from "../cell/cell.ts";
import { type Card, resolveSkill, type Skill } from "../cell/resolve-skill.ts";
import type { PlannedMove } from "../task/move-planner.ts";

/** The cards that go around a skill's own. */
export const EPISODE_CARDS = {
  start: "episode-start",
  reset: "episode-reset",
  ready: "episode-ready",
  /** The skill reached its own end. */
  done: "episode-done",
  /** Something else ended the episode. */
  cut: "episode-cut",
  release: "episode-release",
  park: "episode-park",
} as const;

const { start, reset, ready, done, cut, release, park } = EPISODE_CARDS;
const NAMES: ReadonlySet<string> = new Set(Object.values(EPISODE_CARDS));
const PRECONDITION_TIMEOUT_S = 2;
const MOVE: PlannedMove = { offsetM: [0, 0, 0], straight: false, speed: 0.5 };

export const isEpisodeCard = (name: string): boolean => NAMES.has(name);

/** Around an insertion the arm may be bound to the world, and only the skill knows the way out. */
function mayBeCut(card: Card, skill: Skill): boolean {
  if (skill.cards.every(({ state }) => state !== "CONTACT")) return true;
  const partMayBeLodged = card.holding !== undefined && card.touch.length > 0;
  return (card.state === "FREE_SPACE" || card.state === "PRE_CONTACT") && !partMayBeLodged;
}

function withEpisodeExits(card: Card, skill: Skill): Card {
  const own = card.exits.map((exit) =>
    exit.goto === "done" ? { when: [...exit.when, ...skill.success], goto: done } : exit,
  );
  return { ...card, exits: mayBeCut(card, skill) ? [{ when: ["episodeOver"], goto: cut }, ...own] : own };
}

function plainCard(cell: CellSettings, skill: Skill, name: string, own: Partial<Card>): Card {
  return {
    ...skill.cards[0],
    ...{ name, resumeAt: name, state: "FREE_SPACE", holder: own.moves ? "task" : null, mode: "position" },
    ...{ usesPolicy: false, drains: false, offer: false, touch: [], moves: [], while: [] },
    ...{ holding: undefined, goal: undefined, insertion: undefined, timeoutS: undefined },
    ...{ tries: 1, otherwise: "hold" },
    toolSpeedMps: Math.min(cell.robot.toolSpeedMps, skill.toolSpeedMps ?? Infinity),
    ...own,
  };
}

function withEpisodes(cell: CellSettings, skill: Skill): Skill {
  const { home, rest = home, joints, lockstep } = cell.robot;
  const hasGripper = !lockstep && Object.values(joints).some(({ gripper }) => gripper);
  const arrived = lockstep ? "atRest" : "movesDone";
  const card = (name: string, own: Partial<Card>): Card => plainCard(cell, skill, name, own);
  const on = (fact: string, goto: string): Card["exits"] => [{ when: [fact], goto }];
  const movesTo = (pose: number[]): PlannedMove[] => [
    { ...MOVE, joints: pose, prefersFoundRest: pose === home },
    ...(hasGripper ? [{ ...MOVE, grippersAt: pose, prefersFoundRest: pose === home }] : []),
  ];
  // In lockstep the reset places the arm, and an environment takes no step between its episodes.
  const goTo = (pose: number[]): Partial<Card> => (lockstep ? {} : { moves: movesTo(pose) });
  const first = skill.cards[0].name;
  const checks = skill.preconditions.length > 0;
  const verdictCard = (name: string): Card =>
    card(name, { exits: on("episodeJudged", hasGripper ? release : start) });
  const own = skill.cards.map((one) => withEpisodeExits(one, skill));
  const isReached = (name: string): boolean =>
    own.some(({ exits }) => exits.some(({ goto }) => goto === name));
  const cards = [
    card(start, {
      ...goTo(cell.episodes.start ?? home),
      exits: [
        { when: [arrived, "episodesRemain"], goto: reset },
        { when: [arrived, "not episodesRemain"], goto: park },
      ],
    }),
    // A person may have moved the arm during a hold, so these two resume at the start.
    card(reset, { exits: on("sceneReady", checks ? ready : first), resumeAt: start }),
    checks &&
      card(ready, {
        exits: [{ when: skill.preconditions, goto: first }],
        timeoutS: PRECONDITION_TIMEOUT_S,
        resumeAt: start,
      }),
    ...own,
    ...[done, cut].filter(isReached).map(verdictCard),
    // A gripper with no room to open where it is does so at the start pose.
    hasGripper &&
      card(release, {
        moves: [{ ...MOVE, gripper: "open" }],
        exits: on("movesDone", start),
        otherwise: start,
      }),
    card(park, { ...goTo(rest), exits: on(arrived, "done") }),
  ].filter((one) => one !== false);
  const byName = new Map(cards.map((one) => [one.name, one]));
  return { ...skill, success: [], cards, card: (name) => byName.get(name) ?? skill.card(name) };
}

/** The skill that a run plays: with `episodes`, inside the cards that repeat it. */
export function skillToRun(cell: CellSettings, name?: string, episodes?: number): Skill {
  const skill = resolveSkill(cell, name);
  return episodes === undefined ? skill : withEpisodes(cell, skill);
}
