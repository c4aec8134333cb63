import type { Finding } from "../../machines/reasons.ts";
import type { ActionContract } from "../cell/actions.ts";
import type { Cell } from "../cell/cell.ts";
import type { Card } from "../cell/resolve-skill.ts";
import { jointCause } from "../contract/causes.ts";
import { decodeJoints, PoseDecoder, type Start } from "../contract/decode.ts";
import { decodeDemands, demandPartsOf } from "../contract/demand.ts";
import { type Layout, layoutOf } from "../contract/layout.ts";
import type { Pose } from "../geometry/model.ts";
import type { ChunkEnvelope } from "../inputs.ts";
import type { Route } from "../motion/route.ts";
import type { Work } from "../work.ts";
import { checkNumbers, checkTargets, POSE_WIDTH } from "./check-actions.ts";
import { checkDemands } from "./check-demands.ts";

interface Reader {
  readonly layout: Layout;
  readonly poses: PoseDecoder;
  /** For actions relative to the state measured as they execute. It runs between the other's slices. */
  readonly live: PoseDecoder | null;
  /** For each joint, whether it starts from its command and not from where it is measured. */
  readonly keepsCommand: readonly boolean[];
}

function readerOf(cell: Cell, contract: ActionContract): Reader {
  const { limits } = cell;
  const layout = layoutOf(cell, contract);
  const driven = [
    ...layout.joints.map(({ joint }) => joint),
    ...layout.poses.flatMap(({ tool }) => tool.joints),
  ];
  return {
    layout,
    poses: new PoseDecoder(layout, limits),
    live: layout.isLive ? new PoseDecoder(layout, limits) : null,
    keepsCommand: limits.joints.map((_, joint) => !driven.includes(joint)),
  };
}

/** Reads a chunk's numbers as the card's action contract declares them. */
export class ActionDecoder {
  private readonly readers = new Map<ActionContract, Reader>();

  constructor(
    private readonly cell: Cell,
    cards: readonly Card[],
  ) {
    for (const card of cards) this.readerFor(card);
  }

  /** What is wrong with the numbers themselves. `commanded` was the last command at the chunk's observation. */
  check(chunk: ChunkEnvelope, card: Card, commanded: readonly number[]): Finding[] {
    const { layout } = this.readerFor(card);
    const malformed = checkNumbers(chunk, card, layout);
    if (malformed.length > 0 || card.offer) return malformed;
    const { actions, count, fingerprint } = chunk;
    const { limits } = this.cell;
    // What is not played of a chunk of steps leads nowhere.
    const checked = card.actions.anchor === "measured" ? playedCount(chunk, card) : count;
    const targets = decodeJoints(layout, actions, checked, { observed: fingerprint.q, commanded });
    const [first, ...rest] = checkTargets(targets, fingerprint.q, card, layout, limits);
    const demands = checkDemands(demandPartsOf(this.cell, card), layout, actions, count);
    if (!first) return demands;
    return [
      { ...first, message: first.message + jointCause(layout, actions, fingerprint.q, limits) },
      ...rest,
      ...demands,
    ];
  }

  poses({ actions, count }: ChunkEnvelope): Pose[] {
    return Array.from({ length: count }, (_, row): Pose => {
      const [x, y, z, ...turn] = actions.subarray(row * POSE_WIDTH, (row + 1) * POSE_WIDTH);
      const [w, i, j, k] = turn.map((part) => part / (Math.hypot(...turn) || 1));
      return { position: [x, y, z], quaternion: [w, i, j, k] };
    });
  }

  /** The joint route of a chunk that passed `check`. `sent` is the last command. */
  *route(
    chunk: ChunkEnvelope,
    card: Card,
    commanded: readonly number[],
    sent: ArrayLike<number>,
  ): Work<Route | Finding[]> {
    const { layout, poses, live, keepsCommand } = this.readerFor(card);
    const { actions, fingerprint } = chunk;
    const observed = fingerprint.q.map((measured, joint) => (keepsCommand[joint] ? sent[joint] : measured));
    const start: Start = { observed, commanded };
    const count = playedCount(chunk, card);
    const points = decodeJoints(layout, actions, count, start);
    const failure = yield* poses.decode(actions, start, points);
    if (failure) return [failure];
    const { anchor, rateHz } = card.actions;
    // A compliant arm is measured off its reference, and the way back to that is no part of an absolute path.
    const goesOn = anchor === "velocity" || (anchor === "absolute" && card.mode !== "position");
    const from = goesOn ? commanded : observed;
    // A gripper that squeezes is measured short of its command. Starting from there would let go.
    const origin = from.map((position, joint) =>
      this.cell.limits.isGripper[joint] ? sent[joint] : position,
    );
    const demands =
      layout.demands.length > 0 ? yield* decodeDemands(layout, actions, points, count) : undefined;
    const route: Route = { kind: "policy", points, count, stepMs: 1000 / rateHz, origin, demands };
    return live ? { ...route, retarget: (...step) => live.retarget(actions, ...step) } : route;
  }

  private readerFor({ actions }: Card): Reader {
    const reader = this.readers.get(actions) ?? readerOf(this.cell, actions);
    this.readers.set(actions, reader);
    return reader;
  }
}

/** How many of a chunk's actions the card plays. */
export function playedCount(chunk: ChunkEnvelope, card: Card): number {
  return Math.min(chunk.count, card.chunks.playFirst ?? Infinity);
}
