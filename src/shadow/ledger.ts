import { createWriteStream, type WriteStream } from "node:fs";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import type { Cell } from "../../actors/cell/cell.ts";
import type { Skill } from "../../actors/cell/resolve-skill.ts";
import type { RequestPacket } from "../../actors/packets.ts";
import { messageOf } from "../errors.ts";
import type { Loss } from "./candidate.ts";
import { type CardComparison, Comparison, distanceBetween, type Side } from "./comparison.ts";
import type { Answer, Judgement } from "./judge.ts";

const SHADOW_FILE = "shadow.jsonl";
/** More observations than can wait for one of their two replies. */
const MAX_UNPAIRED = 32;

export interface LedgerSummary {
  /** The candidate's calls that gave no chunk, by reason. */
  readonly failures: Readonly<Record<string, number>>;
  readonly firstFailure: string | null;
  readonly cards: readonly CardComparison[];
  /** Every verdict, one JSON object a line, if the run was recorded. */
  readonly file: string | null;
  /** Why a verdict is missing, or was not written, through no fault of the candidate. */
  readonly problem: string | null;
}

/** Where a shadow's verdicts end: in figures, and in a file beside the record. */
export class Ledger {
  private readonly file: string | null;
  private readonly stream: WriteStream | null;
  private readonly cards = new Map<string, Comparison>();
  private readonly unpaired = new Map<number, Float64Array>();
  private readonly failures: Record<string, number> = {};
  private firstFailure: string | null = null;
  private problem: string | null = null;

  constructor(
    private readonly cell: Cell,
    private readonly skill: Skill,
    policy: string,
    folder: string | undefined,
  ) {
    this.file = folder === undefined ? null : join(folder, SHADOW_FILE);
    this.stream = this.file === null ? null : createWriteStream(this.file, { flags: "wx" });
    this.stream?.on("error", (error) => {
      this.problem ??= `${SHADOW_FILE} could not be written: ${messageOf(error)}`;
    });
    this.write({ version: 1, policy, cellHash: cell.hash, skill: skill.name });
  }

  /** `request` is null for the handshake before the run. */
  addLoss(request: RequestPacket | null, { code, message }: Loss): void {
    this.failures[code] = (this.failures[code] ?? 0) + 1;
    this.firstFailure ??= message;
    const { t = null, cycle = null, card = null } = request ?? {};
    this.write({ t, cycle, card, side: "candidate", verdict: "failed", reasons: [code], message });
  }

  add(side: Side, { request, latencyMs }: Answer, judgement: Judgement | string): void {
    if (typeof judgement === "string") {
      this.problem ??= `A reply could not be judged: ${judgement}`;
      return;
    }
    const { t, cycle, card } = request;
    const comparison = this.cards.get(card) ?? new Comparison(this.skill.card(card));
    this.cards.set(card, comparison);
    comparison[side].add(judgement, latencyMs);
    const distance = judgement.targets && this.pair(cycle, judgement.targets);
    if (distance !== null) comparison.distance.add(distance);
    const { verdict, reasons, findings, bentBy, binding } = judgement.ruling;
    const { slowedByMs } = judgement;
    this.write({
      ...{ t, cycle, card, side, verdict, reasons, findings },
      ...{ latencyMs, bentBy, slowedByMs, binding, distance },
    });
  }

  async close(): Promise<LedgerSummary> {
    // The stream's own listener has kept any error.
    if (this.stream) await finished(this.stream.end()).catch(() => undefined);
    const { failures, firstFailure, file, problem } = this;
    const cards = Array.from(this.cards.values(), (comparison) => comparison.figures());
    return { failures: { ...failures }, firstFailure, cards, file, problem };
  }

  /** The distance to the other policy's answer to the same observation, once both are in. */
  private pair(cycle: number, targets: Float64Array): number | null {
    const { unpaired } = this;
    const other = unpaired.get(cycle);
    if (other) {
      unpaired.delete(cycle);
      return distanceBetween(targets, other, this.cell.limits.isGripper);
    }
    if (unpaired.set(cycle, targets).size > MAX_UNPAIRED) unpaired.delete(Math.min(...unpaired.keys()));
    return null;
  }

  private write(line: object): void {
    if (this.stream?.writable) this.stream.write(`${JSON.stringify(line)}\n`);
  }
}
