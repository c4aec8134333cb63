import type { Cell } from "../../actors/cell/cell.ts";
import { dot, length } from "../../actors/contact/vectors.ts";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import { distanceBetween } from "../../actors/numbers.ts";
import type { CommandPacket, StatePacket, Topics, TransitionPacket } from "../../actors/packets.ts";
import { responseEntered } from "../record/fallback-edges.ts";
import type { Streams } from "../runtime/host-view.ts";
import type { ContactResult, Curves } from "./contact-result.ts";
import { rounded } from "./draw.ts";

const POINT_EVERY_MS = 20;
const UNTOUCHED = ["IDLE", "APPROACH", "CONTACT_CANDIDATE", "RETREAT"];

/** Measures a simulated run's contact from its packets, with the true wrench. */
export class ContactProbe {
  private readonly kinematics: Kinematics;
  private readonly periodMs: number;
  private readonly curves: Curves | null;
  private readonly states = new Set<string>();
  private readonly peaks = { peakForceN: 0, peakTorqueNm: 0, peakErrorM: 0, maxSampleAgeMs: 0 };
  private readonly sums = {
    squaredErrorM2: 0,
    errors: 0,
    saturatedMs: 0,
    along: 0,
    sizes: 0,
    pushN: 0,
    pushes: 0,
  };
  private began = false;
  /** Whether the task is in PRE_CONTACT or CONTACT. */
  private engaged = false;
  private touching = false;
  private response: string | null = null;
  private state: StatePacket | null = null;
  private wayIn: { readonly fromM: readonly number[]; readonly axis: readonly number[] } | null = null;

  constructor({ model, robot }: Cell, plotted: boolean) {
    this.kinematics = new Kinematics(model);
    this.periodMs = 1000 / robot.rateHz;
    this.curves = plotted ? { tS: [], trueN: [], measuredN: [], errorMm: [] } : null;
  }

  watch(streams: Streams): void {
    streams.transitions$.subscribe((packet) => this.onTransition(packet));
    streams.states$.subscribe((packet) => this.began && this.onState(packet));
    streams.commands$.subscribe((packet) => this.engaged && this.onCommand(packet));
    streams.contacts$.subscribe((packet) => this.onContact(packet));
  }

  /** Null if the run never came near contact. */
  result(): ContactResult | null {
    const { state, wayIn, sums, response, curves } = this;
    if (!state) return null;
    return {
      ...this.peaks,
      endForceN: state.trueWrench ? length(state.trueWrench) : 0,
      rmsErrorM: Math.sqrt(sums.squaredErrorM2 / (sums.errors || 1)),
      saturatedMs: sums.saturatedMs,
      states: [...this.states],
      response,
      touch: sums.sizes > 0 ? { cosine: sums.along / sums.sizes, pushN: sums.pushN / sums.pushes } : null,
      retreatM: wayIn ? dot(wayIn.fromM, wayIn.axis) - dot(state.tool, wayIn.axis) : 0,
      curves,
    };
  }

  private onTransition(transition: TransitionPacket): void {
    const { machine, to } = transition;
    if (machine === "task") this.engaged = to === "PRE_CONTACT" || to === "CONTACT";
    this.began ||= this.engaged;
    if (machine === "contact") {
      this.states.add(to);
      this.touching = !UNTOUCHED.includes(to);
    }
    this.response = responseEntered(transition) ?? this.response;
    if (this.response !== "CONTACT_FALLBACK" || this.wayIn || !this.state?.valid) return;
    this.kinematics.update(this.state.q);
    const rotation = this.kinematics.toolRotation;
    this.wayIn = { fromM: this.state.tool, axis: [rotation[2], rotation[5], rotation[8]] };
  }

  private onState(state: StatePacket): void {
    const { peaks, curves } = this;
    const { t, trueWrench, wrenchT } = state;
    this.state = state;
    if (curves && t / 1000 >= (curves.tS.at(-1) ?? -Infinity) + POINT_EVERY_MS / 1000)
      for (const [name, values] of Object.entries(curves)) values.push(name === "tS" ? rounded(t / 1000) : 0);
    if (this.engaged) peaks.maxSampleAgeMs = Math.max(peaks.maxSampleAgeMs, t - wrenchT);
    if (!trueWrench) return;
    peaks.peakForceN = Math.max(peaks.peakForceN, length(trueWrench));
    peaks.peakTorqueNm = Math.max(peaks.peakTorqueNm, length(trueWrench, 3));
    this.plot("trueN", length(trueWrench));
  }

  private onCommand({ projected }: CommandPacket): void {
    const { state, kinematics, peaks, sums } = this;
    if (!projected || !state) return;
    kinematics.update(projected);
    const errorM = distanceBetween(kinematics.toolPosition, state.tool);
    peaks.peakErrorM = Math.max(peaks.peakErrorM, errorM);
    sums.squaredErrorM2 += errorM ** 2;
    sums.errors++;
    this.plot("errorMm", 1000 * errorM);
  }

  private onContact({ saturated, filtered }: Topics["contact"]): void {
    const { sums } = this;
    const truth = this.state?.trueWrench;
    if (saturated) sums.saturatedMs += this.periodMs;
    this.plot("measuredN", length(filtered));
    if (!this.touching || !truth) return;
    sums.along += dot(filtered, truth);
    sums.sizes += length(filtered) * length(truth);
    sums.pushN -= filtered[2];
    sums.pushes++;
  }

  private plot(name: keyof Curves, value: number): void {
    const values = this.curves?.[name];
    if (values && value > (values.at(-1) ?? Infinity)) values[values.length - 1] = rounded(value);
  }
}
