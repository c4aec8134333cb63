import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { Cell } from "../../../actors/cell/cell.ts";
import { resolveSkill, type Skill } from "../../../actors/cell/resolve-skill.ts";
import { brief } from "../../../actors/numbers.ts";
import type { ReasonCode } from "../../../machines/reasons.ts";
import { InputError } from "../../errors.ts";
import { RECORD_FILE } from "../../record/format/layout.ts";
import { type Remark, remarkOn } from "../remark.ts";
import { changed, changesAsYaml, settled } from "./changes.ts";
import { INFO_FILE, openDataset } from "./dataset.ts";
import { type Change, changesFor, restFrom } from "./propose.ts";
import type { Recording } from "./recording.ts";
import { Refusals } from "./refusals.ts";
import { openRun } from "./run.ts";
import { type ServoFigures, ServoFit } from "./servos.ts";
import { Starts } from "./starts.ts";
import { cardFor, Survey } from "./survey.ts";
import type { Bind } from "./tally.ts";

export interface MotionReport {
  readonly source: string;
  readonly kind: Recording["kind"];
  readonly episodes: number;
  /** How many targets were judged. */
  readonly samples: number;
  /** Where the first episode starts. */
  readonly start: readonly number[];
  readonly binds: readonly Bind[];
  readonly servos: readonly ServoFigures[];
  /** What this motion needs, as YAML to merge into the cell. It says nothing of what the robot can take. */
  readonly proposedYaml: string | null;
  /** From reading the motion again under those settings. */
  readonly stillBinds: readonly Bind[];
}

const NEEDS =
  "The proposed settings are what this motion needs. Whether the robot can take them is for you to know.";
const NEARNESS: readonly ReasonCode[] = ["COLLISION", "SELF_COLLISION", "KEEP_OUT", "WORKSPACE_LIMIT"];
const UNFIXED: Partial<Record<ReasonCode, string>> = {
  POSITION_LIMIT: "A cell cannot go past the model's range. Check the joint's calibration, sign and offset.",
  ARM_DISPLACED:
    "Lag and sag do not explain it. If the arm presses on something there, raise robot.collisionError or maxFollowingError.",
};

async function openRecording(source: string, cell: Cell, skill: Skill): Promise<Recording> {
  const isFile = async (path: string): Promise<boolean> =>
    (await stat(path).catch(() => null))?.isFile() === true;
  if (await isFile(join(source, INFO_FILE))) return openDataset(source, cell, cardFor(skill, null));
  if ((await isFile(source)) || (await isFile(join(source, RECORD_FILE)))) return openRun(source, cell);
  throw new InputError(
    `${source}: it holds no recorded motion. Give a run's folder, with ${RECORD_FILE}, or a LeRobot dataset's, with ${INFO_FILE}.`,
  );
}

interface Reading {
  readonly survey: Survey;
  readonly starts: Starts;
  readonly refusals: Refusals;
  readonly binds: Bind[];
  readonly servos: ServoFigures[];
}

async function read(recording: Recording, cell: Cell, skillName: string): Promise<Reading> {
  const skill = resolveSkill(cell, skillName);
  const [survey, starts, refusals] = [new Survey(cell, skill), new Starts(cell, skill), new Refusals()];
  const fits = cell.limits.joints.flatMap((name, joint) =>
    cell.limits.isGripper[joint] ? [] : new ServoFit(joint, name),
  );
  for await (const piece of recording.pieces()) {
    if (piece.kind === "refused") {
      refusals.add(piece);
      continue;
    }
    starts.add(piece);
    if (piece.kind === "asked") survey.addAsked(piece);
    else {
      survey.addFollowed(piece);
      for (const fit of fits) fit.add(piece);
    }
  }
  return {
    survey,
    starts,
    refusals,
    binds: survey.tally.binds(),
    servos: fits.flatMap((fit) => fit.figures() ?? []),
  };
}

/** A rest pose excuses some of what binds, so the other settings are worked out with it in place. */
async function propose(recording: Recording, cell: Cell, skill: Skill, found: Reading): Promise<Change[]> {
  const { outside } = found.starts;
  const rest: Change[] = outside ? [[["robot", "rest"], restFrom(outside, cell, found.binds)]] : [];
  const rested = changed(cell, rest);
  const { binds, servos, survey } = outside ? await read(recording, rested, skill.name) : found;
  return settled([
    ...rest,
    ...changesFor({ cell: rested, skill, binds, servos, reach: survey.geometry.reach }),
  ]);
}

function remarkOnBind(bind: Bind, skill: Skill, canBend: boolean, stillBinds: readonly Bind[]): Remark {
  const { code, subject, card, samples, limit, needed, unit } = bind;
  const isNearness = NEARNESS.includes(code);
  const worst = isNearness ? "leave as little room as" : "need up to";
  const message = `${subject}: ${samples} samples ${worst} ${brief(needed)} ${unit}, and the limit is ${brief(limit)}.`;
  const stays = stillBinds.some((other) => other.code === code && other.subject === subject);
  const remark = remarkOn({ code, message }, { card });
  // A joint that leans on the end of its range is clamped, and the run goes on.
  const isClamped = code === "POSITION_LIMIT" && Math.abs(needed - limit) <= skill.card(card).chunks.maxBend;
  return {
    ...remark,
    level: isClamped || (isNearness && canBend) ? "warning" : "problem",
    advice: stays ? (UNFIXED[code] ?? remark.advice) : NEEDS,
  };
}

/** Which of the cell's limits a run or a LeRobot dataset would meet, and the settings under which it would not. */
export async function checkMotion(
  source: string,
  cell: Cell,
  skill: Skill,
): Promise<[MotionReport, Remark[]]> {
  const recording = await openRecording(source, cell, skill);
  const found = await read(recording, cell, skill.name);
  const { binds, servos, survey, starts } = found;
  const refused = found.refusals.remarks(cell, skill);
  if (!starts.first || (survey.tally.samples < 2 && refused.length === 0))
    throw new InputError(`${source}: it holds no motion to judge. Give a longer recording.`);
  const changes = await propose(recording, cell, skill, found);
  const stillBinds =
    changes.length > 0 ? (await read(recording, changed(cell, changes), skill.name)).binds : binds;
  const report = {
    ...{
      source,
      kind: recording.kind,
      episodes: starts.count,
      samples: survey.tally.samples,
      start: starts.first,
    },
    ...{ binds, servos, proposedYaml: changes.length > 0 ? changesAsYaml(cell, changes) : null, stillBinds },
  };
  return [
    report,
    [...refused, ...binds.map((bind) => remarkOnBind(bind, skill, survey.canBend, stillBinds))],
  ];
}
