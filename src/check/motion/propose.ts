import type { Cell } from "../../../actors/cell/cell.ts";
import type { Skill } from "../../../actors/cell/resolve-skill.ts";
import { MAX_REST_OVERRUN } from "../../../actors/geometry/folded.ts";
import type { ReasonCode } from "../../../machines/reasons.ts";
import { roundedUp } from "../remark.ts";
import type { Geometry } from "./geometry.ts";
import type { ServoFigures } from "./servos.ts";
import type { Bind } from "./tally.ts";

/** The next recording will not be quite the same. */
const HEADROOM = 1.1;
const WORKSPACE_ROOM_M = 0.01;
/** Less sag than this is encoder noise, in rad or m. */
const LEAST_SAG = 0.005;
const RATE_KEYS: Partial<Record<ReasonCode, string>> = {
  VELOCITY_LIMIT: "velocity",
  ACCELERATION_LIMIT: "acceleration",
  JERK_LIMIT: "jerk",
};

/** A setting, by its path in the cell file. A number in a path is a card's place in its skill. */
export type Change = readonly [path: readonly (string | number)[], value: unknown];

export interface Evidence {
  readonly cell: Cell;
  readonly skill: Skill;
  readonly binds: readonly Bind[];
  readonly servos: readonly ServoFigures[];
  readonly reach: Geometry["reach"];
}

const roomy = (value: number): number => roundedUp(HEADROOM * value);
const down = (value: number): number => Math.floor(1e4 * value) / 1e4;
const up = (value: number): number => Math.ceil(1e4 * value) / 1e4;
const withCode = ({ binds }: Evidence, code: ReasonCode): Bind[] =>
  binds.filter((bind) => bind.code === code);

/** A cell can widen a range as far as the model's, and no further. */
function* ranges(evidence: Evidence): Iterable<Change> {
  for (const { subject, limit, needed } of withCode(evidence, "POSITION_LIMIT")) {
    const side = needed < limit ? "lower" : "upper";
    const widest = evidence.cell.model.joints.find(({ name }) => name === subject)?.[side];
    const wanted =
      side === "lower"
        ? Math.max(down(needed), widest ?? -Infinity)
        : Math.min(up(needed), widest ?? Infinity);
    if ((wanted - limit) * (needed - limit) > 0) yield [["robot", "joints", subject, side], wanted];
  }
}

/** Each level that sets a tool speed too low for a card. */
function* toolSpeeds(evidence: Evidence): Iterable<Change> {
  const { cell, skill } = evidence;
  for (const { card, needed } of withCode(evidence, "TOOL_SPEED_LIMIT")) {
    const index = skill.cards.findIndex(({ name }) => name === card);
    const levels = [
      [["robot"], cell.robot],
      [["skills", skill.name], skill],
      [["skills", skill.name, "cards", index], cell.skills[skill.name].cards[index]],
    ] as const;
    for (const [path, { toolSpeedMps = Infinity }] of levels)
      if (toolSpeedMps < needed) yield [[...path, "toolSpeedMps"], roomy(needed)];
  }
}

function* steps(evidence: Evidence): Iterable<Change> {
  const { cell, skill } = evidence;
  for (const { card, needed } of withCode(evidence, "DISCONTINUOUS")) {
    const index = skill.cards.findIndex(({ name }) => name === card);
    const shared = skill.actions ? ["skills", skill.name] : [];
    const level = cell.skills[skill.name].cards[index].actions
      ? ["skills", skill.name, "cards", index]
      : shared;
    yield [[...level, "actions", "maxStep"], roomy(needed)];
  }
}

function* workspaces(evidence: Evidence): Iterable<Change> {
  const { cell, skill, reach } = evidence;
  if (withCode(evidence, "WORKSPACE_LIMIT").length === 0) return;
  const levels = [
    [["world"], cell.world.workspace],
    [["skills", skill.name], skill.workspace],
  ] as const;
  for (const [path, box] of levels) {
    if (!box) continue;
    const minM = box.minM.map((side, axis) => Math.min(side, down(reach.minM[axis] - WORKSPACE_ROOM_M)));
    const maxM = box.maxM.map((side, axis) => Math.max(side, up(reach.maxM[axis] + WORKSPACE_ROOM_M)));
    yield [[...path, "workspace"], { minM, maxM }];
  }
}

/** Only where things stay apart. Whether they may touch is for a person to say. */
function* clearances(evidence: Evidence): Iterable<Change> {
  for (const [code, key] of [
    ["COLLISION", "clearanceM"],
    ["SELF_COLLISION", "selfClearanceM"],
  ] as const) {
    const apart = withCode(evidence, code).filter(({ needed }) => needed > 0);
    if (apart.length > 0)
      yield [["world", key], down(Math.min(...apart.map(({ needed }) => needed)) / HEADROOM)];
  }
}

function* servoSettings({ cell, servos }: Evidence): Iterable<Change> {
  const lagMs = Math.max(0, ...servos.map((servo) => servo.lagMs ?? 0));
  if (lagMs > cell.robot.lagMs) yield [["robot", "lagMs"], roomy(lagMs)];
  for (const { joint, sag } of servos) {
    if (sag > Math.max(LEAST_SAG, cell.robot.joints[joint].sag))
      yield [["robot", "joints", joint, "sag"], roomy(sag)];
  }
}

/** What the cell would have to say for this motion to pass. Of two values for one setting the larger is meant. */
export function* changesFor(evidence: Evidence): Iterable<Change> {
  for (const { code, subject, needed } of evidence.binds) {
    const key = RATE_KEYS[code];
    if (key) yield [["robot", "joints", subject, key], roomy(needed)];
  }
  for (const propose of [ranges, toolSpeeds, steps, workspaces, clearances, servoSettings])
    yield* propose(evidence);
}

/** A start that is outside the model, with each joint that is past its range as far past as the motion goes. */
export function restFrom(start: readonly number[], { model }: Cell, binds: readonly Bind[]): number[] {
  return model.joints.map(({ name, kind, lower, upper }, joint) => {
    const [low, high, overrun] = [lower ?? -Infinity, upper ?? Infinity, MAX_REST_OVERRUN[kind]];
    const asked = binds.filter(({ code, subject }) => code === "POSITION_LIMIT" && subject === name);
    const values = [start[joint], ...asked.map(({ needed }) => needed)];
    if (start[joint] < low) return Math.max(up(low - overrun), down(Math.min(...values)));
    if (start[joint] > high) return Math.min(down(high + overrun), up(Math.max(...values)));
    return Number(start[joint].toFixed(4));
  });
}
