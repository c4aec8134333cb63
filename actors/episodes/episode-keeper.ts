import { REASONS, type ReasonCode, severityOf } from "../../machines/reasons.ts";
import type { HumanRequest } from "../inputs.ts";
import { OwnerActor, type OwnerContext } from "../owner.ts";
import type { EpisodeResult, StatePacket } from "../packets.ts";
import { EPISODE_CARDS, isEpisodeCard } from "./cards.ts";
import { SceneWatch } from "./scene-watch.ts";

const DEFAULT_TIME_LIMIT_S = 20;
/** A person who pauses or helps has not ended the episode. */
const PAUSES: readonly ReasonCode[] = ["HOLD_REQUESTED", "TAKEOVER"];

type Judgement = Pick<EpisodeResult, "verdict" | "decidedBy" | "reason">;

const UNKNOWN: Judgement = { verdict: "unknown", decidedBy: null, reason: null };

/** The task's bookkeeper: counts episodes, attests the facts that their cards wait for, and gives verdicts. */
export class EpisodeKeeper extends OwnerActor {
  private readonly scene: SceneWatch;
  private readonly timeLimitMs: number;
  /** The card in force. Null during a hold. */
  private card: string | null = null;
  /** `open` from the skill's first card until the verdict is published. */
  private stage: "preparing" | "open" | "closed" = "closed";
  private closedCount = 0;
  private successCount = 0;
  private judgement: Judgement | null = null;
  /** Whether the skill's part of the episode has ended. */
  private skillEnded = false;
  private timeMs = 0;
  private lastTickMs = 0;
  private attended = false;
  private nextPrompt: string | null = null;

  constructor(
    context: OwnerContext,
    private readonly count: number,
  ) {
    super("task", context);
    const { cell, skill, bus } = context;
    const endsByItself = cell.robot.lockstep || skill.cards.some(({ name }) => name === EPISODE_CARDS.done);
    this.timeLimitMs = 1000 * (cell.episodes.timeLimitS ?? (endsByItself ? Infinity : DEFAULT_TIME_LIMIT_S));
    this.scene = new SceneWatch(cell);
    this.onSignal("card.entered", ({ card }) => this.enter(card.name));
    this.onSignal("card.left", () => {
      this.card = null;
    });
    this.onSignal("fault", ({ reason }) => this.onFault(reason));
    this.onSignal("run.end", () => this.onEnd());
    this.onInput("human", ({ request }) => this.hear(request));
    this.onInput("attendance", ({ attended }) => {
      this.attended = attended;
    });
    this.onInput("success", () => this.judge({ verdict: "success", decidedBy: "environment", reason: null }));
    this.onInput("failure", () => this.judge({ verdict: "failure", decidedBy: "environment", reason: null }));
    this.onInput("scene.reset", () => this.noteReset());
    this.onInput("sighting", ({ sighting }) => this.scene.notePart(sighting.part, sighting.atMs));
    this.onInput("frame", ({ camera, ageMs }) => this.scene.framesAtMs.set(camera, bus.nowMs - ageMs));
  }

  get allSucceeded(): boolean {
    return this.successCount === this.count;
  }

  private get awaitsVerdict(): boolean {
    return this.stage === "open" && this.skillEnded;
  }

  override sense({ t }: StatePacket): void {
    const skillRuns = this.stage === "open" && this.card !== null && !this.skillEnded;
    if (skillRuns) this.timeMs += t - this.lastTickMs;
    this.lastTickMs = t;
    if (skillRuns && this.timeMs >= this.timeLimitMs) this.attest("episodeOver", true);
    if (this.card === EPISODE_CARDS.reset) this.attest("sceneReady", this.scene.isFresh(t));
    if (this.awaitsVerdict && this.context.sent.atRest && (this.judgement || !this.attended)) this.close();
  }

  private enter(card: string): void {
    this.card = card;
    if (card === EPISODE_CARDS.start) this.attest("episodesRemain", this.closedCount < this.count);
    else if (card === EPISODE_CARDS.reset) this.askForScene();
    else if (card === EPISODE_CARDS.done || card === EPISODE_CARDS.cut) this.endSkill(card);
    else if (this.stage === "preparing" && !isEpisodeCard(card)) this.open();
  }

  private askForScene(): void {
    this.stage = "preparing";
    this.scene.resetAtMs = Infinity;
    this.attest("sceneReady", false);
    this.context.say("task", { type: "scene.ask", episode: this.closedCount + 1 });
  }

  private noteReset(): void {
    if (this.card === EPISODE_CARDS.reset) this.scene.resetAtMs = this.bus.nowMs;
  }

  private open(): void {
    const { prompts } = this.context.cell.episodes;
    const prompt = this.nextPrompt ?? prompts[this.closedCount % prompts.length] ?? null;
    this.bus.episode = { number: this.closedCount + 1, prompt };
    this.stage = "open";
    this.nextPrompt = this.judgement = null;
    this.skillEnded = false;
    this.timeMs = 0;
    this.attest("episodeOver", false);
    this.attest("episodeJudged", false);
    this.context.say("task", { type: "episode.started" });
  }

  private endSkill(card: string): void {
    const { cell, skill } = this.context;
    this.skillEnded = true;
    if (card === EPISODE_CARDS.done && cell.skills[skill.name].success.length > 0)
      this.judge({ verdict: "success", decidedBy: "skill", reason: null });
  }

  private hear(request: HumanRequest): void {
    if (request.action === "nextPrompt") this.nextPrompt = request.prompt;
    else if (request.action === "verdict")
      this.judge({ verdict: request.verdict, decidedBy: "person", reason: null });
    else if (request.action === "approve" && this.awaitsVerdict) this.close();
    else if (request.action === "approve") this.noteReset();
  }

  /** The first evidence stands, unless a person says otherwise. */
  private judge(judgement: Judgement): void {
    if (this.stage !== "open") return;
    if (!this.judgement || judgement.decidedBy === "person") this.judgement = judgement;
    this.attest("episodeOver", true);
  }

  private onFault(reason: ReasonCode): void {
    const needsPerson = severityOf(reason) > 0 && !REASONS[reason].selfRecovers && !PAUSES.includes(reason);
    if (needsPerson && this.stage === "open" && !this.skillEnded) this.abort(reason);
  }

  private onEnd(): void {
    if (this.stage !== "open") return;
    if (this.skillEnded || this.judgement) this.close();
    else this.abort(null);
  }

  private abort(reason: ReasonCode | null): void {
    this.judgement = { verdict: "aborted", decidedBy: null, reason };
    this.close();
  }

  private close(): void {
    const { bus, timeMs } = this;
    const judgement = this.judgement ?? UNKNOWN;
    this.stage = "closed";
    this.closedCount++;
    if (judgement.verdict === "success") this.successCount++;
    this.attest("episodeOver", true);
    this.attest("episodeJudged", true);
    const prompt = bus.episode.prompt ?? this.context.skill.prompt;
    bus.episode$.next(bus.packet("task", { number: bus.episode.number, prompt, timeMs, ...judgement }));
  }
}
