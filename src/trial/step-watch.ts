import type { Bus } from "../../actors/bus.ts";
import type { Cell } from "../../actors/cell/cell.ts";
import { dot } from "../../actors/contact/vectors.ts";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import type { Input } from "../../actors/inputs.ts";
import { brief, distanceBetween } from "../../actors/numbers.ts";
import type { StatePacket, TransitionPacket } from "../../actors/packets.ts";
import { mayTouch, STEPS, type Step } from "./steps.ts";

/** How far a compliant tool may stray from its one axis. */
const OFF_AXIS_M = 0.002;

/** Stops a robot that goes beyond its trial card's step. */
export class StepWatch {
  private readonly kinematics: Kinematics;
  private inContact = false;
  private line: { readonly fromM: readonly number[]; readonly axis: readonly number[] } | null = null;

  constructor(
    private readonly step: Step,
    { model }: Cell,
    private readonly stop: (input: Input) => void,
  ) {
    this.kinematics = new Kinematics(model);
  }

  watch(bus: Pick<Bus, "transition$" | "state$">): void {
    bus.transition$.subscribe((packet) => this.onTransition(packet));
    bus.state$.subscribe((packet) => this.onState(packet));
  }

  private onTransition({ machine, from, to }: TransitionPacket): void {
    if (machine === "task") this.inContact = to === "CONTACT";
    const touches =
      machine === "task" ? to === "CONTACT" : machine === "contact" && to === "CONTACT_CONFIRMED";
    if (touches && from !== to && !mayTouch(this.step)) this.refuse(`The ${machine} chart entered ${to}.`);
    if (!this.inContact) this.line = null;
  }

  private onState({ q, tool, valid }: StatePacket): void {
    if (this.step !== "one-axis" || !this.inContact || !valid) return;
    if (!this.line) {
      this.kinematics.update(q);
      const rotation = this.kinematics.toolRotation;
      this.line = { fromM: tool, axis: [rotation[2], rotation[5], rotation[8]] };
    }
    const { fromM, axis } = this.line;
    const alongM = dot(tool, axis) - dot(fromM, axis);
    const offM2 = distanceBetween(tool, fromM) ** 2 - alongM ** 2;
    if (offM2 <= OFF_AXIS_M ** 2) return;
    this.inContact = false;
    this.refuse(
      `In contact the tool went ${brief(Math.sqrt(offM2))} m off its axis, the limit is ${OFF_AXIS_M}.`,
    );
  }

  private refuse(what: string): void {
    const message = `${what} Under the trial card's step "${this.step}" ${STEPS[this.step]}.`;
    this.stop({ type: "watchdog", code: "TRIAL_STEP", message });
  }
}
