import { STIFFNESS_AXES } from "../cell/actions.ts";
import type { CellSettings } from "../cell/cell.ts";
import type { DemandBounds } from "../cell/contact-laws.ts";
import type { Card } from "../cell/resolve-skill.ts";
import { rotateWrench } from "../contact/vectors.ts";
import { Kinematics } from "../geometry/kinematics.ts";
import { DEMAND_WIDTH, FIRST_STIFFNESS, NO_DEMAND } from "../motion/demands.ts";
import type { Work } from "../work.ts";
import type { Layout } from "./layout.ts";

/** A part of a demand that has bounds of its own. */
export interface DemandPart {
  readonly subject: string;
  /** Its numbers in a demand. A force or a torque is bounded by its length. */
  readonly first: number;
  readonly count: 1 | 3;
  readonly isWrench: boolean;
  readonly unit: string;
  readonly least: number;
  readonly most: number;
  readonly ratePerS: number;
  /** How fast it goes when no live action asks for it. */
  readonly releasePerS: number;
}

const HALVES = [
  { subject: "force", letter: "f", first: 0, unit: " N", most: "maxForceN", rate: "forceRateNPerS" },
  { subject: "torque", letter: "t", first: 3, unit: " N·m", most: "maxTorqueNm", rate: "torqueRateNmPerS" },
] as const;

/** What the cell leaves a policy to ask for. On a card that presses, its wrench adds to the card's own. */
export function roomOn({ press }: Card, cell: DemandBounds): DemandBounds {
  return {
    ...cell,
    maxForceN: cell.maxForceN - (press?.forceN ?? 0),
    maxTorqueNm: cell.maxTorqueNm - Math.abs(press?.torqueNm ?? 0),
  };
}

/** The parts that a card's actions ask for, in a checked cell. */
export function demandPartsOf({ contact }: Pick<CellSettings, "contact">, card: Card): DemandPart[] {
  if (!contact?.demand) return [];
  const room = roomOn(card, contact.demand);
  const { wrench, stiffness } = card.actions;
  const halves = HALVES.filter(({ letter }) => wrench?.axes.some((axis) => axis.startsWith(letter))).map(
    ({ subject, first, unit, most, rate }): DemandPart => ({
      ...{ subject, first, count: 3, isWrench: true, unit, least: 0 },
      most: wrench?.[most] ?? room[most],
      ratePerS: wrench?.[rate] ?? room[rate],
      releasePerS: room[rate],
    }),
  );
  const shares = stiffness?.axes.map((axis): DemandPart => {
    const ratePerS = stiffness.ratePerS ?? room.stiffnessRatePerS;
    return {
      subject: `stiffness.${axis}`,
      first: FIRST_STIFFNESS + STIFFNESS_AXES.indexOf(axis),
      ...{ count: 1, isWrench: false, unit: "", least: stiffness.minShare, most: 1, ratePerS },
      // A spring that stiffens pushes harder, so it comes back no faster than it may go.
      releasePerS: ratePerS,
    };
  });
  return [...halves, ...(shares ?? [])];
}

/** How far apart two demands are in one part. They start at `aAt` and `bAt`. */
export function gapIn(
  { first, count }: DemandPart,
  a: ArrayLike<number>,
  aAt: number,
  b: ArrayLike<number>,
  bAt: number,
): number {
  let sum = 0;
  for (let axis = first; axis < first + count; axis++) sum += (a[aAt + axis] - b[bAt + axis]) ** 2;
  return Math.sqrt(sum);
}

/** A demand for each of `count` actions, with its wrench still in the contract's frame. */
export function readDemands({ demands, width }: Layout, actions: Float64Array, count: number): Float64Array {
  const rows = new Float64Array(count * DEMAND_WIDTH);
  for (let row = 0; row < count; row++) {
    rows.set(NO_DEMAND, row * DEMAND_WIDTH);
    for (const { column, axis, channel } of demands)
      rows[row * DEMAND_WIDTH + axis] = channel.read(actions[row * width + column]);
  }
  return rows;
}

/** The same in the base frame. A wrench in the tool's frame turns with the pose of its own action, in `points`. */
export function* decodeDemands(
  layout: Layout,
  actions: Float64Array,
  points: Float64Array,
  count: number,
): Work<Float64Array> {
  const rows = readDemands(layout, actions, count);
  if (layout.contract.wrench?.frame !== "tool") return rows;
  const kinematics = new Kinematics(layout.body.model);
  const jointCount = points.length / count;
  for (let row = 0; row < count; row++) {
    const wrench = rows.subarray(row * DEMAND_WIDTH, row * DEMAND_WIDTH + FIRST_STIFFNESS);
    kinematics.update(points.subarray(row * jointCount, (row + 1) * jointCount));
    rotateWrench(kinematics.toolRotation, wrench.slice(), wrench);
    yield 1;
  }
  return rows;
}
