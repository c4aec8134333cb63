import type { ActionNews } from "../../actors/inputs.ts";
import type { StatePacket } from "../../actors/packets.ts";
import { messageOf } from "../errors.ts";
import type { ActionGoal, ActionReport, LongAction } from "./action.ts";

const MAX_TEXT = 500;
const MAX_PATHS = 256;

const clipped = (text: string): string => text.slice(0, MAX_TEXT).replace(/\.$/, "");

/** One goal of a host's action, from its start to the last thing that it says. Nothing that it throws gets out. */
export class LiveGoal<Goal extends ActionGoal = ActionGoal, Proposal = never> {
  private phase: "live" | "ended" | "cancelled" = "live";
  private waiting: ActionNews[] = [];
  private broke = false;
  private paths = 0;
  private lastFeedback: string | null = null;

  constructor(
    readonly epoch: number,
    private readonly action: LongAction<Goal, Proposal>,
    private readonly goal: Goal,
    private readonly parse: (proposal: unknown) => ActionNews,
  ) {}

  start(): void {
    const report: ActionReport<Proposal> = {
      propose: (proposal) => this.propose(proposal),
      feedback: (text) => this.feedback(clipped(String(text))),
      succeed: () => this.end({ kind: "succeeded" }),
      fail: (why) => this.end({ kind: "failed", text: clipped(`gave up: ${why}`) }),
    };
    this.guarded(() => this.action.start(this.goal, report));
  }

  tick(state: StatePacket): void {
    if (this.phase === "live" && !this.broke) this.guarded(() => this.action.tick?.(state));
  }

  cancel(): void {
    if (this.phase !== "live") return;
    this.phase = "cancelled";
    this.guarded(() => this.action.cancel(this.goal));
  }

  /** What it has said since the last call. */
  take(): readonly ActionNews[] {
    const { waiting } = this;
    if (waiting.length > 0) this.waiting = [];
    return waiting;
  }

  private propose(proposal: unknown): void {
    if (this.phase === "cancelled") this.break("went on proposing after its goal was cancelled");
    if (this.phase !== "live" || this.broke) return;
    try {
      const news = this.parse(proposal);
      if (news.kind === "path" && ++this.paths > MAX_PATHS) throw new Error(`over ${MAX_PATHS} paths`);
      this.say(news);
    } catch (error) {
      this.break(`made a bad proposal: ${messageOf(error)}`);
    }
  }

  private feedback(text: string): void {
    if (this.phase === "live" && text !== this.lastFeedback) this.say({ kind: "feedback", text });
    this.lastFeedback = text;
  }

  /** Between two ticks only the newest velocity or feedback matters. */
  private say(news: ActionNews): void {
    this.waiting = [...this.waiting.filter(({ kind }) => kind === "path" || kind !== news.kind), news];
  }

  private end(news: ActionNews): void {
    if (this.phase !== "live" || this.broke) return;
    this.phase = "ended";
    this.say(news);
  }

  /** Unlike one that gives up, an action that breaks may still be at work, and so gets its `cancel`. */
  private break(text: string): void {
    if (!this.broke) this.say({ kind: "failed", text: clipped(text) });
    this.broke = true;
  }

  private guarded(call: () => unknown): void {
    const threw = (error: unknown): void => this.break(`threw: ${messageOf(error)}`);
    try {
      const result = call();
      if (result !== undefined) Promise.resolve(result).catch(threw);
    } catch (error) {
      threw(error);
    }
  }
}
