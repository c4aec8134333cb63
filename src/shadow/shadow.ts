import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Cell } from "../../actors/cell/cell.ts";
import { resolveSkill, type Skill } from "../../actors/cell/resolve-skill.ts";
import type { PolicyIdentity } from "../../actors/inputs.ts";
import type { InputPacket, RequestPacket } from "../../actors/packets.ts";
import { checkIdentity } from "../../actors/proposer/admission.ts";
import type { Cameras } from "../cameras/cameras.ts";
import { messageOf } from "../errors.ts";
import { asPolicy, labelOf, type Policy, type PolicyFunction } from "../policy/policy.ts";
import type { Streams } from "../runtime/host-view.ts";
import { release } from "../runtime/release.ts";
import { SUMMARY_FILE, type Summary } from "../runtime/summary.ts";
import { within } from "../within.ts";
import { Candidate, type Loss } from "./candidate.ts";
import { Chambers } from "./chambers.ts";
import type { Side } from "./comparison.ts";
import type { Answer } from "./judge.ts";
import { Ledger, type LedgerSummary } from "./ledger.ts";
import { Onlooker } from "./onlooker.ts";

/** How long anything waits for the candidate: the start, the end, and a tick on the virtual clock. */
const PATIENCE_MS = 1000;
/** More requests than the approved policy can leave unanswered while they are young enough. */
const REMEMBERED = 32;
/** A judge that falls further behind costs observations, and not memory. */
const MAX_BACKLOG = 16;
const SILENT: Loss = {
  type: "policy.lost",
  code: "POLICY_TIMEOUT",
  message: "The candidate had not answered when the run ended.",
};

export interface ShadowSummary extends LedgerSummary {
  /** Of this format. */
  readonly version: 1;
  readonly policy: string;
  /** As the candidate declared it. Null if no handshake came through. */
  readonly identity: PolicyIdentity | null;
  /** Whether the cell would let it drive. Its replies are judged either way. */
  readonly allowlisted: boolean;
  /** The observations that it was given, and those that came while it was still busy. */
  readonly asked: number;
  readonly missed: number;
}

interface Setting {
  readonly cell: Cell;
  readonly skill?: string;
  readonly record?: string;
  readonly shadow?: Policy | PolicyFunction;
}

const patiently = (call: Promise<unknown>, extraMs = 0): Promise<boolean> =>
  within(call, new AbortController(), PATIENCE_MS + extraMs).then(
    () => true,
    () => false,
  );

/**
 * Shows a candidate what the approved policy sees, and keeps the verdicts. Of the run it holds only the
 * streams that any host may watch and the cameras' pictures, so it has no way to the gate.
 */
export class Shadow {
  /** What a run on the virtual clock waits for, so that it does not outrun the candidate. */
  busy: Promise<void> | null = null;
  private readonly skill: Skill;
  private readonly candidate: Candidate;
  private readonly chambers: Chambers;
  private readonly ledger: Ledger;
  private readonly requests: RequestPacket[] = [];
  private readonly overheard = new WeakSet<RequestPacket>();
  private calling = false;
  private judged: Promise<void> = Promise.resolve();
  /** False from a call that outlasted our patience, until a chunk comes in time. */
  private worthWaiting = true;
  private concluded: Promise<Summary> | null = null;
  private closed = false;
  private asked = 0;
  private missed = 0;

  private constructor(
    private readonly cell: Cell,
    private readonly policy: Policy,
    { skill, record }: Setting,
    private readonly cameras: Cameras,
  ) {
    this.skill = resolveSkill(cell, skill);
    this.candidate = new Candidate(policy, cell, cameras);
    this.chambers = new Chambers(cell);
    this.ledger = new Ledger(cell, this.skill, labelOf(policy), record);
  }

  /** Once the run's folder is there, and before its first tick. Null for a run without a shadow. */
  static async open(setting: Setting, streams: Streams, cameras: Cameras): Promise<Shadow | null> {
    if (!setting.shadow) return null;
    const shadow = new Shadow(setting.cell, asPolicy(setting.shadow), setting, cameras);
    shadow.watch(streams);
    shadow.follow(null, shadow.candidate.connect(), shadow.policy.loadTimeoutMs);
    await shadow.busy;
    return shadow;
  }

  /** Once the run has ended: closes the candidate, and adds the comparison to the run's summary and to its file. */
  conclude(ending: Promise<Summary>): Promise<Summary> {
    this.concluded ??= ending.then(
      (run) => this.addTo(run),
      (error) => this.close().then(() => Promise.reject(error)),
    );
    return this.concluded;
  }

  private async addTo(run: Summary): Promise<Summary> {
    const summary = { ...run, shadow: await this.close() };
    if (run.record === null) return summary;
    const file = join(dirname(run.record), SUMMARY_FILE);
    return writeFile(file, `${JSON.stringify(summary, null, 2)}\n`).then(
      () => summary,
      (error) => ({ ...run, shadow: { ...summary.shadow, problem: messageOf(error) } }),
    );
  }

  private async close(): Promise<ShadowSummary> {
    const { cell, skill, candidate, asked, missed } = this;
    await this.busy;
    if (this.calling) this.hear(this.requests.at(-1) ?? null, SILENT);
    this.closed = true;
    await this.judged;
    const [ledger] = await Promise.all([
      this.ledger.close(),
      this.chambers.close(),
      patiently(release(candidate, () => undefined)),
    ]);
    const { identity } = candidate;
    const allowlisted = identity !== null && checkIdentity(identity, skill.version, cell, skill).length === 0;
    return { version: 1, policy: labelOf(this.policy), identity, allowlisted, asked, missed, ...ledger };
  }

  private watch({ requests$, inputs$, reasons$, states$ }: Streams): void {
    const onlooker = new Onlooker(this.cell, this.skill);
    requests$.subscribe((request) => this.show(request));
    inputs$.subscribe((packet) => {
      onlooker.take(packet.input, packet.t);
      this.overhear(packet);
    });
    reasons$.subscribe(({ code }) => {
      if (code === "RECEIVE_ONLY") states$.subscribe((state) => this.show(onlooker.look(state)));
    });
  }

  private show(request: RequestPacket | null): void {
    if (!request || this.closed) return;
    if (this.calling || this.chambers.backlog >= MAX_BACKLOG || !this.cameras.has(request)) {
      this.missed++;
      return;
    }
    this.asked++;
    if (this.requests.push(request) > REMEMBERED) this.requests.shift();
    this.follow(request, this.candidate.ask(request));
  }

  /** The approved policy's reply to an observation that the candidate saw too is judged in the same way. */
  private overhear({ input }: InputPacket): void {
    if (input.type !== "chunk" || this.closed) return;
    const { envelope } = input;
    const request = this.requests.find(({ cycle }) => cycle === envelope.requestCycle);
    if (!request || this.overheard.has(request)) return;
    this.overheard.add(request);
    this.judge("approved", { request, envelope, latencyMs: envelope.receivedAt - request.t });
  }

  private follow(request: RequestPacket | null, reply: Promise<Answer | Loss | null>, loadMs = 0): void {
    const call = reply.then((result) => {
      this.calling = false;
      this.hear(request, result);
      return this.judged;
    });
    this.calling = true;
    if (!this.worthWaiting) return;
    const busy = patiently(reply, loadMs).then(async (answered) => {
      if (answered) await call;
      else this.worthWaiting = false;
      if (this.busy === busy) this.busy = null;
    });
    this.busy = busy;
  }

  private hear(request: RequestPacket | null, result: Answer | Loss | null): void {
    if (result === null || this.closed) return;
    if ("code" in result) this.ledger.addLoss(request, result);
    else {
      this.worthWaiting = this.policy.simulated === true || result.latencyMs < PATIENCE_MS;
      this.judge("candidate", result);
    }
  }

  private judge(side: Side, answer: Answer): void {
    this.judged = this.chambers.judge(answer).then((judgement) => this.ledger.add(side, answer, judgement));
  }
}
