import type { Permit } from "../../actors/authority/permit.ts";
import type { ChildListener } from "../../actors/bringup/host.ts";
import type { Summary } from "../runtime/summary.ts";
import type { Channel } from "./node-child.ts";
import type { NodeProcess } from "./process/index.ts";
import { type FromRuntime, monotonicMs, type Progress, type ToRuntime } from "./runtime-node/messages.ts";

const RENEW_EVERY_MS = 60;
/** Evidence may be renewed at its last moment. The permit must then last to its own next renewal, through a stall. */
const PAST_EVIDENCE_MS = 250;
/** For a runtime that has shown the robot to be held: sealing a long record takes a while. */
const SEALING_MS = 10_000;

/** The supervisor's end of the channel to one runtime process. */
export class RuntimeLink implements Channel {
  process: NodeProcess | null = null;
  summary: Summary | null = null;
  hadPermit = false;
  private readonly listener: ChildListener;
  private readonly graceMs: number;
  private readonly onHeld: (() => void)[] = [];
  private isHeld = false;
  private renewal: NodeJS.Timeout | undefined;

  constructor(
    listener: ChildListener,
    graceMs: number,
    private readonly onProgress: (progress: Progress) => void,
  ) {
    this.listener = listener;
    this.graceMs = graceMs;
  }

  send(message: ToRuntime): void {
    this.process?.send(message);
  }

  /** The renewals stop with the supervisor, so a frozen one leaves no authority behind. */
  permit(permit: Permit, lifeMs: number, backedUntilMs: () => number): void {
    const renew = (): void => {
      const expiresAtMs = Math.min(monotonicMs() + lifeMs, backedUntilMs() + PAST_EVIDENCE_MS);
      this.send({ type: "permit", permit, expiresAtMs });
    };
    this.hadPermit = true;
    this.isHeld = false;
    this.renewal = setInterval(renew, RENEW_EVERY_MS);
    renew();
  }

  revoke(node: string, why: string, interrupted: boolean): void {
    this.send({ type: "revoke", node, why, interrupted });
    clearInterval(this.renewal);
    // The answer to an earlier revocation may have come after this permit, and says nothing of now.
    this.isHeld = this.summary !== null;
  }

  whenHeld(act: () => void): void {
    if (this.isHeld || !this.hadPermit) act();
    else this.onHeld.push(act);
  }

  hear(raw: unknown): void {
    const message = raw as FromRuntime | null;
    if (message?.type === "held") this.held();
    if (message?.type === "progress") this.onProgress(message.progress);
    if (message?.type === "charts") this.listener.awaitsPerson(message.awaitsPerson);
    if (message?.type === "failed") this.listener.broke(`failed: ${message.message.replace(/\.$/, "")}`);
    if (message?.type !== "done") return;
    this.summary = message.summary;
    this.held();
    this.listener.finished(`The run ended: ${message.summary.outcome}.`);
  }

  askToEnd(): Promise<boolean> {
    this.send({ type: "end" });
    return new Promise((resolve) => {
      const giveUp = (): void => resolve(false);
      let timer = setTimeout(() => {
        if (this.isHeld) timer = setTimeout(giveUp, SEALING_MS);
        else giveUp();
      }, this.graceMs);
      void this.process?.exited.then(() => {
        clearTimeout(timer);
        resolve(true);
      });
    });
  }

  private held(): void {
    this.isHeld = true;
    for (const act of this.onHeld.splice(0)) act();
  }
}
