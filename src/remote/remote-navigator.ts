import type { BaseVelocity } from "../../actors/ports.ts";
import type { ActionReport, NavigationGoal, Navigator } from "../mission/action.ts";
import type { Connection } from "./connection.ts";
import type { State } from "./messages.ts";

/** Each state repeats the newest proposal. It counts as news for this long, or for two periods. */
const NEWS_MS = 50;

/** Navigation behind a base's executor, such as Nav2. What it wants of the wheels comes back as proposals. */
export class RemoteNavigator implements Navigator {
  private goal = 0;
  private report: ActionReport<BaseVelocity> | null = null;
  private heard: State | null = null;
  private feedback = "";

  constructor(
    private readonly connection: Connection,
    private readonly periodMs: number,
  ) {}

  start({ pose }: NavigationGoal, report: ActionReport<BaseVelocity>): void {
    this.report = report;
    this.feedback = "";
    this.connection.send({ type: "navigate", goal: ++this.goal, pose });
  }

  tick(): void {
    const { report, heard } = this;
    const { state } = this.connection;
    this.heard = state;
    if (!report || state === heard || state?.navigation?.goal !== this.goal) return;
    const { status, message, remainingM, proposal, proposalAgeMs } = state.navigation;
    if (status !== "active") {
      this.report = null;
      if (status === "arrived") report.succeed();
      else report.fail(this.connection.named(message ?? `Its goal ended as ${status}.`));
      return;
    }
    if (remainingM !== null) this.tell(report, `${remainingM.toFixed(1)} m to go`);
    if (proposal && (proposalAgeMs ?? Infinity) <= Math.max(NEWS_MS, 2 * this.periodMs))
      report.propose(proposal);
  }

  cancel(): void {
    this.report = null;
    this.connection.send({ type: "cancel", goal: this.goal });
  }

  private tell(report: ActionReport<BaseVelocity>, feedback: string): void {
    if (feedback !== this.feedback) report.feedback(feedback);
    this.feedback = feedback;
  }
}
