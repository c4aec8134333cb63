import type { Cell } from "../../../actors/cell/cell.ts";
import type { Skill } from "../../../actors/cell/resolve-skill.ts";
import { forceLimitN } from "../../../actors/contact/force-limit.ts";
import { length } from "../../../actors/contact/vectors.ts";
import type { CommandPacket, ContactPacket, StatePacket } from "../../../actors/packets.ts";
import { projectionDistanceOf } from "../../record/figures/card-tally.ts";
import type { Message } from "../../record/format/layout.ts";
import { SERIES, type SeriesName } from "../protocol.ts";

const SERIES_AT = Object.fromEntries(SERIES.map((name, at) => [name, at])) as Record<SeriesName, number>;
const OF_A_JOINT: readonly SeriesName[] = ["proposed", "sent", "measured", "sentVelocity"];
/** After these inputs the commands go on from somewhere else, which is no motion. */
const JUMPS = ["teleport", "executor.stopped"];

/** Where a series is in a row. Each joint has a place for every series, and uses those that are a joint's. */
export function columnOf(name: SeriesName, joint: number): number {
  return SERIES_AT[name] + (OF_A_JOINT.includes(name) ? joint * SERIES.length : 0);
}

/** Takes the values of one tick, each at its column. NaN stands for no sample. */
export interface RowSink {
  add(t: number, row: Float64Array): void;
}

/**
 * Turns each tick's packets into a row of the plotted series.
 * Under compliant control the wrench is contact's filtered one, less bias and weight, and has its bound beside it.
 * Elsewhere the record has only the sensor's own reading, with bias and weight in it, so no bound is drawn there.
 */
export class Sampler {
  private readonly row: Float64Array;
  private readonly ageBoundsMs: ReadonlyMap<string | null, number>;
  private readonly forceBoundN: number;
  private state: StatePacket | null = null;
  private contact: ContactPacket | null = null;
  private command: CommandPacket | null = null;
  private hasJumped = false;
  private before: CommandPacket | null = null;

  constructor(
    private readonly cell: Cell,
    skill: Skill,
    private readonly sink: RowSink,
  ) {
    this.row = new Float64Array(cell.limits.joints.length * SERIES.length);
    this.ageBoundsMs = new Map(skill.cards.map(({ name, chunks }) => [name, chunks.maxActionAgeMs]));
    this.forceBoundN = cell.contact ? forceLimitN(cell.contact, skill) : Number.NaN;
  }

  add({ topic, packet }: Message): void {
    if (topic === "state") {
      this.putTick(true);
      this.before = this.command;
      this.state = packet;
      this.command = null;
    } else if (topic === "contact") this.contact = packet;
    else if (topic === "command") {
      if (this.hasJumped) this.before = null;
      this.hasJumped = false;
      this.command = packet;
    } else if (topic === "input") this.hasJumped ||= JUMPS.includes(packet.input.type);
  }

  /**
   * Gives the newest tick, but for the sensor's reading: a contact packet may yet come.
   * To give a tick twice does no harm.
   */
  flush(): void {
    this.putTick(false);
  }

  private putTick(hasEnded: boolean): void {
    const { command, contact } = this;
    if (!command) return;
    const state = this.state?.cycle === command.cycle ? this.state : null;
    this.row.fill(Number.NaN);
    this.putMotion(command, state);
    this.putProposal(command);
    if (contact?.cycle === command.cycle) this.putContact(contact);
    else if (hasEnded && state?.wrench) this.putWrench(state.wrench);
    this.sink.add(command.t, this.row);
  }

  private putMotion({ sent, proposed, cycle }: CommandPacket, state: StatePacket | null): void {
    const { row } = this;
    const last = this.before?.cycle === cycle - 1 ? this.before.sent : null;
    for (let joint = 0, at = 0; joint < sent.length; joint++, at += SERIES.length) {
      row[at + SERIES_AT.sent] = sent[joint];
      if (proposed) row[at + SERIES_AT.proposed] = proposed[joint];
      if (state?.valid) row[at + SERIES_AT.measured] = state.q[joint];
      if (last) row[at + SERIES_AT.sentVelocity] = (sent[joint] - last[joint]) * this.cell.robot.rateHz;
    }
  }

  private putProposal({ t, holder, card, observedAt, queueMs, proposed, projected }: CommandPacket): void {
    const { row } = this;
    if (observedAt !== null) row[SERIES_AT.actionAgeMs] = t - observedAt;
    if (observedAt !== null || holder === "proposer")
      row[SERIES_AT.actionAgeBoundMs] = this.ageBoundsMs.get(card) ?? Number.NaN;
    row[SERIES_AT.queueMs] = queueMs;
    if (proposed && projected)
      row[SERIES_AT.projectionDistance] = projectionDistanceOf(
        proposed,
        projected,
        this.cell.limits.isGripper,
      );
  }

  private putContact({ filtered, portJ, storedJ, unexplainedJ }: ContactPacket): void {
    const { row } = this;
    this.putWrench(filtered);
    row[SERIES_AT.forceBoundN] = this.forceBoundN;
    row[SERIES_AT.portJ] = portJ;
    row[SERIES_AT.storedJ] = storedJ;
    row[SERIES_AT.unexplainedJ] = unexplainedJ;
  }

  private putWrench(wrench: readonly number[]): void {
    this.row[SERIES_AT.forceN] = length(wrench);
    this.row[SERIES_AT.torqueNm] = length(wrench, 3);
  }
}
