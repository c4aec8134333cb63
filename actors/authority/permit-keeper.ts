import type { AnyMachineSnapshot } from "xstate";
import type { authorityChart } from "../../machines/authority.ts";
import { OwnerActor, type OwnerContext } from "../owner.ts";
import type { Permit, PermitNews, Supervision } from "./permit.ts";

const TERMS = ["bringup", "configGeneration", "robotEpoch"] as const;

/** In a supervised run: whether a lease may be offered. It ends the lease when the permit ends. */
export class PermitKeeper extends OwnerActor<typeof authorityChart> {
  /** Whether it has reported that the bring-up was interrupted. */
  wasInterrupted = false;
  /** Null until the first permit. */
  private serial: number | null = null;
  /** Null while no permit is in force. */
  private untilMs: number | null = null;
  private needsPerson = false;

  constructor(
    context: OwnerContext,
    private readonly supervision: Supervision,
  ) {
    super("authority", context);
    this.onInput("permit", ({ news }) => this.hear(news));
    for (const request of ["person.resume", "person.takeover"] as const)
      this.onSignal(request, () => {
        this.needsPerson &&= !this.isCurrent;
      });
  }

  get allowsLease(): boolean {
    return this.isCurrent && !this.needsPerson;
  }

  get awaitsFirst(): boolean {
    return this.serial === null;
  }

  /** Runs before the task, so a resume with no permit enters no card. */
  override sense(): void {
    this.attest("permitPending", this.awaitsFirst);
    if (this.isCurrent) return;
    if (this.untilMs !== null) this.end("supervisor", "The supervisor did not renew the permit in time.");
    else if (this.personGoesOn) this.end("supervisor", "The supervisor has given no permit to go on with.");
  }

  private get isCurrent(): boolean {
    return this.untilMs !== null && this.bus.nowMs <= this.untilMs;
  }

  private get personGoesOn(): boolean {
    const fallback = this.context.snapshotOf("fallback") as AnyMachineSnapshot;
    return fallback.matches("VALIDATE") || fallback.matches({ HUMAN_RECOVERY: "driving" });
  }

  private hear(news: PermitNews): void {
    if (news.kind === "revoked") this.revoke(news);
    else this.accept(news.permit, news.forMs);
  }

  private revoke({ node, why, interrupted }: Extract<PermitNews, { kind: "revoked" }>): void {
    // Reported first, as the cause of the permit's end. The lease still ends on this tick.
    if (interrupted) {
      this.wasInterrupted = true;
      this.note({ code: "INTERRUPTED", message: why });
    }
    this.end(node, why);
  }

  private accept(permit: Permit, forMs: number): void {
    const message = this.objectionTo(permit);
    if (message) this.note({ code: "PERMIT_REFUSED", subject: "supervisor", message });
    else {
      this.serial = permit.serial;
      this.untilMs = this.bus.nowMs + forMs;
    }
  }

  private objectionTo(permit: Permit): string | null {
    const { supervision, serial } = this;
    const other = TERMS.find((term) => permit[term] !== supervision[term]);
    if (other) return `A permit has ${other} ${permit[other]}, and this run has ${supervision[other]}.`;
    return permit.serial < (serial ?? 0) ? `Permit ${permit.serial} came after permit ${serial}.` : null;
  }

  private end(subject: string, message: string): void {
    this.untilMs = null;
    this.needsPerson = true;
    this.send({ type: "permit.ended", finding: { code: "PERMIT_ENDED", subject, message } });
  }
}
