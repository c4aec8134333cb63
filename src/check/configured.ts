import type { ActionContract, ChunkTerms } from "../../actors/cell/actions.ts";
import type { Cell } from "../../actors/cell/cell.ts";
import type { Card, Skill } from "../../actors/cell/resolve-skill.ts";
import { type Layout, layoutOf } from "../../actors/contract/layout.ts";
import { declaredVectors, splitPart, statePart } from "../../actors/contract/state.ts";
import { type GraphRow, graphOf } from "./graph.ts";
import { type OwnerRow, ownerMatrix } from "./owners.ts";

/** One number of an action. */
interface Column {
  readonly name: string;
  /** A joint, a tool frame, or the tool's wrench or stiffness. Null for a number that is ignored. */
  readonly drives: string | null;
  readonly anchor: ActionContract["anchor"] | null;
  /** What one of the policy's units is worth, in `unit`. */
  readonly gain: number | null;
  readonly unit: string;
}

interface CardRow extends Pick<Card, "name" | "state" | "holder" | "mode" | "exits"> {
  readonly timeoutS: number | null;
  /** Null on a card that asks nothing of the policy. */
  readonly policy: {
    readonly wants: "actions" | "poses";
    readonly actions: ActionContract;
    readonly columns: readonly Column[];
    readonly chunks: ChunkTerms;
    /** The names of the numbers under each of the observation's keys. */
    readonly vectors: Readonly<Record<string, readonly string[]>>;
  } | null;
}

/** What the cell says. Nothing here is measured. */
export interface Configured {
  readonly rateHz: number;
  readonly owners: readonly OwnerRow[];
  readonly cards: readonly CardRow[];
  /** Empty for a cell with no `bringup`. */
  readonly nodes: readonly GraphRow[];
  readonly prompt: string;
  readonly cameras: Cell["cameras"];
  readonly assumed: readonly { readonly joint: string; readonly limit: string; readonly value: number }[];
}

const SI_UNITS = { angle: "rad", length: "m", ratio: "", force: "N", torque: "N·m" } as const;

function columnsOf(cell: Cell, { columns, joints, poses, demands }: Layout): Column[] {
  const driven = [
    ...joints.map(({ column, joint, channel }) => ({ column, channel, drives: cell.limits.joints[joint] })),
    ...poses.flatMap(({ name: drives, column, channels }) =>
      channels.map((channel, axis) => ({ column: column + axis, channel, drives })),
    ),
    ...demands.map(({ column, channel }) => ({
      column,
      channel,
      drives: `the tool's ${splitPart(channel.name)[0]}`,
    })),
  ];
  return columns.map((name, at) => {
    const { channel, drives = null } = driven.find(({ column }) => column === at) ?? {};
    const unit = channel ? SI_UNITS[channel.quantity] : "";
    return { name, drives, anchor: channel?.anchor ?? null, gain: channel?.gain ?? null, unit };
  });
}

function policyTerms(cell: Cell, card: Card): CardRow["policy"] {
  const { actions, chunks, offer } = card;
  const layout = layoutOf(cell, actions);
  const vectors = Object.entries(declaredVectors(cell, card)).map(([key, parts]) => [
    key,
    parts.flatMap((part) => statePart(part, cell, card, layout).names),
  ]);
  const columns = offer ? [] : columnsOf(cell, layout);
  return {
    wants: offer ? "poses" : "actions",
    actions,
    columns,
    chunks,
    vectors: Object.fromEntries(vectors),
  };
}

export function configuredOf(cell: Cell, skill: Skill): Configured {
  const cards = skill.cards.map((card): CardRow => {
    const { name, state, holder, mode, exits, timeoutS = null } = card;
    return {
      name,
      state,
      holder,
      mode,
      exits,
      timeoutS,
      policy: card.usesPolicy ? policyTerms(cell, card) : null,
    };
  });
  const assumed = cell.limits.joints.flatMap((joint, at) =>
    (cell.robot.joints[joint].assumed ?? []).map((limit) => ({
      joint,
      limit,
      value: cell.limits[limit][at],
    })),
  );
  const { prompt } = skill;
  return {
    rateHz: cell.robot.rateHz,
    owners: ownerMatrix(cell, skill),
    cards,
    nodes: graphOf(cell),
    prompt,
    cameras: cell.cameras,
    assumed,
  };
}
