import { Random } from "../../actors/random.ts";

/** A round has three faults, and then a stop. */
export const ROUND_S = 30;
const FAULTS_AT_S = [2, 9, 16];
export const STOP_AT_S = 24;
const STOP_S = 1.5;

type Spell = (atS: number, random: Random) => string[];

const at = (timeS: number): string => `@${timeS.toFixed(3)}`;
const once =
  (kind: string): Spell =>
  (atS) => [kind + at(atS)];
const sized =
  (kind: string, least: number, most: number): Spell =>
  (atS, random) => [`${kind}=${random.uniform(least, most).toFixed(3)}${at(atS)}`];
/** These last until the next of their kind. */
const passing =
  (kind: string, least: number, most: number): Spell =>
  (atS, random) => [...sized(kind, least, most)(atS, random), `${kind}=0.001${at(atS + 3)}`];

const SPELLS: readonly Spell[] = [
  passing("delay", 100, 900),
  passing("jitter", 100, 400),
  passing("drop", 1, 1),
  ...["drop", "nan", "jump", "reorder", "duplicate"].map(once),
  sized("disconnect", 0.2, 2),
  sized("takeover", 1, 2),
];

/** Every kind comes once, in a seeded order, before any comes again. */
export function faultsOver(rounds: number, seed: number): string[] {
  const random = new Random(seed, "soak");
  const deck: Spell[] = [];
  const draw = (): Spell => {
    if (deck.length === 0) deck.push(...SPELLS);
    return deck.splice(Math.floor(random.uniform(0, deck.length)), 1)[0];
  };
  return Array.from({ length: rounds }, (_, round) => round * ROUND_S).flatMap((startS) => [
    ...FAULTS_AT_S.flatMap((offsetS) => draw()(startS + offsetS + random.uniform(0, 2), random)),
    `estop=${STOP_S}${at(startS + STOP_AT_S)}`,
  ]);
}
