import type { Recovery } from "../../machines/task.ts";
import type { MissionSettings } from "../cell/mission.ts";
import type { Card } from "../cell/resolve-skill.ts";

/** The endings of the cards that a mission adds around a skill's own. */
export const ADDED_CARDS = {
  drive: ["stowed", "basin", "realign", "recheck"],
  placement: ["again"],
} as const;

/** For a base to come to rest, or for perception to answer. */
const CHECK_TIMEOUT_S = 5;
const ACTION_TIMEOUT_S = 60;

const OBJECT_UNKNOWN: Recovery = { when: ["not objectKnown"], code: "OBJECT_UNKNOWN" };
const LEFT_BASIN: Recovery = { when: ["not inBasin"], code: "BASIN_MISSED" };
const IN_BASIN = ["baseAtRest", "inBasin"];
const MISSED_BASIN = ["baseAtRest", "not inBasin"];

export const movesArm = ({ holder, drive }: Card): boolean => holder !== null && !drive;

export const judgesPlacement = ({ exits }: Card): boolean =>
  exits.some(({ when }) => when.includes("placed"));

/** Only planned moves are known ahead to leave the gripper alone. */
function mayGrip({ holder, action, moves }: Card): boolean {
  return holder !== "task" || action !== undefined || moves.some(({ gripper, joints }) => gripper ?? joints);
}

function armCard(own: Card): Card {
  const card = own.action === undefined ? own : { ...own, timeoutS: own.timeoutS ?? ACTION_TIMEOUT_S };
  return mayGrip(card) || card.holding
    ? { ...card, needs: [...IN_BASIN, "objectKnown"], recovers: [LEFT_BASIN, OBJECT_UNKNOWN] }
    : { ...card, needs: IN_BASIN, recovers: [LEFT_BASIN] };
}

function fitToTravel({ holding }: Card): Pick<Card, "needs" | "recovers"> {
  const [expected, otherwise] = holding ? ["holdsPart", "not holdsPart"] : ["not holdsPart", "holdsPart"];
  return {
    needs: ["objectKnown", expected, "stowVerified"],
    recovers: [
      OBJECT_UNKNOWN,
      { when: [otherwise], code: "OBJECT_MISPLACED" },
      { when: ["not stowVerified"], code: "NOT_STOWED" },
    ],
  };
}

/** A card that moves nothing and only weighs evidence. */
function checkCard(card: Card, own: Partial<Card>): Card {
  return {
    ...card,
    ...{ holder: null, resource: undefined, drive: undefined, while: [], needs: [], recovers: [] },
    ...{ timeoutS: CHECK_TIMEOUT_S, tries: 1, otherwise: "hold" },
    ...own,
  };
}

function driveCards(card: Card, armWorksThere: boolean, { navigation }: MissionSettings): Card[] {
  const [stowed, basin, realign, recheck] = ADDED_CARDS.drive.map((ending) => `${card.name}-${ending}`);
  const fit = fitToTravel(card);
  const drive: Card = { ...card, ...fit, timeoutS: card.timeoutS ?? navigation.timeoutS };
  const arriveAt = (goto: string): Card["exits"] => [{ when: ["actionDone"], goto }];
  const onward = (needed: string[]): Card["exits"] =>
    card.exits.map(({ when, goto }) => ({ when: [...needed, ...when], goto }));
  const verified = checkCard(card, {
    ...{ name: stowed, state: "STOWED_VERIFIED", needs: fit.needs },
    exits: [{ when: [], goto: card.name }],
  });
  if (!armWorksThere) return [verified, { ...drive, exits: onward(["actionDone", "baseAtRest"]) }];
  return [
    verified,
    { ...drive, exits: arriveAt(basin) },
    checkCard(card, {
      ...{ name: basin, state: "BASIN_CHECK" },
      exits: [...onward(IN_BASIN), { when: MISSED_BASIN, goto: realign }],
    }),
    { ...drive, name: realign, state: "REALIGN", resumeAt: realign, tries: 1, exits: arriveAt(recheck) },
    checkCard(card, {
      ...{ name: recheck, state: "BASIN_CHECK", resumeAt: realign, exits: onward(IN_BASIN) },
      recovers: [{ when: MISSED_BASIN, code: "BASIN_MISSED" }],
    }),
  ];
}

function placementCards(card: Card): Card[] {
  const again = `${card.name}-${ADDED_CARDS.placement[0]}`;
  const timeoutS = card.timeoutS ?? CHECK_TIMEOUT_S;
  return [
    { ...card, timeoutS, exits: [...card.exits, { when: ["not placed"], goto: again }] },
    checkCard(card, {
      ...{ name: again, state: "REOBSERVE", timeoutS },
      recovers: [{ when: ["not placed"], code: "PLACEMENT_UNVERIFIED" }],
    }),
  ];
}

/** A skill's cards with the checks that no cell file can waive. Every way to a drive leads to its stow check. */
export function missionCards(written: readonly Card[], mission: MissionSettings): Card[] {
  const drives = new Set(written.filter(({ drive }) => drive).map(({ name }) => name));
  const wayTo = (name: string): string => (drives.has(name) ? `${name}-${ADDED_CARDS.drive[0]}` : name);
  return written.flatMap((own) => {
    const card: Card = {
      ...own,
      exits: own.exits.map(({ when, goto }) => ({ when, goto: wayTo(goto) })),
      otherwise: wayTo(own.otherwise),
      resumeAt: wayTo(own.resumeAt),
    };
    const armWorksThere = written.some((other) => movesArm(other) && other.at === card.at);
    if (card.drive) return driveCards(card, armWorksThere, mission);
    if (movesArm(card)) return [armCard(card)];
    return judgesPlacement(card) ? placementCards(card) : [card];
  });
}
