import { join } from "node:path";
import { z } from "zod";
import type { Cell } from "../../../actors/cell/cell.ts";
import type { Card } from "../../../actors/cell/resolve-skill.ts";
import { decodeJoints, PoseDecoder } from "../../../actors/contract/decode.ts";
import { type JointSlot, type Layout, layoutOf } from "../../../actors/contract/layout.ts";
import { finish } from "../../../actors/work.ts";
import { readBounded } from "../../bounded-file.ts";
import { InputError, messageOf } from "../../errors.ts";
import { columnsIn, featureSchema, positionOf, unitMisfit } from "./columns.ts";
import { parquetFiles, rowGroups } from "./parquet.ts";
import { type Asked, type Followed, PIECE_ROWS, type Recording } from "./recording.ts";

export const INFO_FILE = "meta/info.json";
const MAX_INFO_MIB = 4;
const [ACTION, STATE, EPISODE] = ["action", "observation.state", "episode_index"] as const;

const infoSchema = z.object({
  codebase_version: z.string().regex(/^v[23]\./, "only v2 and v3 are read"),
  fps: z.number().positive(),
  features: z.object({ [ACTION]: featureSchema, [STATE]: featureSchema }),
});
type Info = z.output<typeof infoSchema>;

/** Frames of one episode, with the columns in the contract's order and the dataset's units. */
interface Batch {
  readonly episode: number;
  readonly firstFrame: number;
  readonly actions: number[][];
  readonly states: number[][];
}

function readInfo(file: string): Info {
  try {
    return infoSchema.parse(JSON.parse(new TextDecoder().decode(readBounded(file, MAX_INFO_MIB))));
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : null;
    const kind = error instanceof SyntaxError ? "it is not JSON in UTF-8: " : "";
    const cause = issue ? `${issue.path.join(".")}: ${issue.message}` : kind + messageOf(error);
    throw new InputError(
      `${file}: ${cause}. Give a LeRobot dataset with the features ${ACTION} and ${STATE}.`,
    );
  }
}

class Dataset implements Recording {
  readonly kind = "dataset";
  private readonly layout: Layout;
  private readonly poses: PoseDecoder;
  /** The joints that actions move. Their state must be in the dataset. */
  private readonly slots: JointSlot[];
  private readonly actionColumns: number[];
  private readonly stateColumns: number[];

  constructor(
    private readonly folder: string,
    { features }: Info,
    private readonly cell: Cell,
    card: Card,
  ) {
    const layout = layoutOf(cell, card.actions);
    const carrying = layout.poses.flatMap(({ tool }) =>
      tool.joints.map((joint) => cell.limits.joints[joint]),
    );
    const place = (feature: string): string => `${join(folder, INFO_FILE)}: ${feature}`;
    this.layout = layout;
    this.poses = new PoseDecoder(layout, cell.limits);
    this.slots = [...carrying.flatMap((name) => layout.jointSlot(name) ?? []), ...layout.joints];
    this.actionColumns = columnsIn(features[ACTION], layout.columns, layout, place(ACTION));
    const stateNames = this.slots.map(({ channel }) => channel.name);
    this.stateColumns = columnsIn(features[STATE], stateNames, layout, place(STATE));
  }

  async *pieces(): AsyncGenerator<Asked | Followed> {
    const { rateHz } = this.layout.contract;
    let isFirst = true;
    for await (const batch of this.batches()) {
      const misfit = isFirst && unitMisfit(this.layout, this.slots, batch.states);
      if (misfit)
        throw new InputError(`${this.folder}: in the ${STATE} of episode ${batch.episode}, ${misfit}`);
      isFirst = false;
      const measured = batch.states.map((state) => this.poseOf(state));
      const targets = this.targetsOf(batch, measured);
      const piece = { episode: batch.episode, atS: batch.firstFrame / rateHz, rateHz };
      yield { kind: "asked", ...piece, card: null, targets, observed: measured };
      yield { kind: "followed", ...piece, sent: targets, measured };
    }
  }

  private async *batches(): AsyncGenerator<Batch> {
    let batch: Batch = { episode: -1, firstFrame: 0, actions: [], states: [] };
    for (const file of await parquetFiles(join(this.folder, "data"))) {
      for await (const rows of rowGroups(file, [ACTION, STATE, EPISODE])) {
        for (const row of rows) {
          const episode = Number(row[EPISODE]);
          if (batch.episode !== episode || batch.actions.length === PIECE_ROWS) {
            if (batch.actions.length > 0) yield batch;
            const firstFrame = batch.episode === episode ? batch.firstFrame + PIECE_ROWS : 0;
            batch = { episode, firstFrame, actions: [], states: [] };
          }
          const place = `${file}: frame ${batch.firstFrame + batch.actions.length} of episode ${episode}`;
          batch.actions.push(pick(row[ACTION], this.actionColumns, place));
          batch.states.push(pick(row[STATE], this.stateColumns, place));
        }
      }
    }
    if (batch.actions.length > 0) yield batch;
  }

  private poseOf(state: readonly number[]): number[] {
    const q = [...this.cell.robot.home];
    for (const [at, slot] of this.slots.entries()) q[slot.joint] = positionOf(slot, state[at]);
    return q;
  }

  /** Each frame is a chunk of one action, made from that frame's state. */
  private targetsOf({ actions, episode, firstFrame }: Batch, measured: readonly number[][]): number[][] {
    const targets: number[][] = [];
    for (const [frame, row] of actions.entries()) {
      const commanded = targets[frame - 1] ?? measured[frame];
      const start = {
        commanded,
        observed: this.layout.contract.anchor === "previous" ? commanded : measured[frame],
      };
      const action = Float64Array.from(row);
      const target = decodeJoints(this.layout, action, 1, start);
      const failure = finish(this.poses.decode(action, start, target));
      if (failure)
        throw new InputError(
          `${this.folder}: frame ${firstFrame + frame} of episode ${episode}: ${failure.message}`,
        );
      targets.push(Array.from(target));
    }
    return targets;
  }
}

/** A column that the dataset lacks is one that the contract ignores. */
function pick(values: unknown, columns: readonly number[], place: string): number[] {
  const list = Array.isArray(values) ? values : [values];
  const picked = columns.map((column) => (column < 0 ? 0 : list[column]));
  if (picked.every(Number.isFinite)) return picked;
  throw new InputError(
    `${place} has an action or a state that is missing or not finite. Delete that episode.`,
  );
}

/** A LeRobot dataset of version 2 or 3, read as this card's policy would mean its numbers. */
export async function openDataset(folder: string, cell: Cell, card: Card): Promise<Recording> {
  const file = join(folder, INFO_FILE);
  const info = readInfo(file);
  if (info.fps === card.actions.rateHz) return new Dataset(folder, info, cell, card);
  throw new InputError(
    `${file}: it has ${info.fps} frames a second, and the cell plays ${card.actions.rateHz} actions. Set actions.rateHz to ${info.fps}.`,
  );
}
