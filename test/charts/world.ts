import { Core } from "../../actors/core.ts";
import { Executor } from "../../actors/executor/executor.ts";
import { envelopeOf } from "../../src/policy/envelope.ts";
import { watchMoves } from "../../src/testing/moves.ts";
import { checkMeanings } from "./meanings.ts";
import { StrictRobot } from "./strict-robot.ts";

export const IDENTITY = { checkpoint: "test", configHash: "test" };
const [WAIST, SHOULDER] = [0, 1];
const TREMBLE_RAD = 0.003;

/** Actions that move the waist by `offsetAt(seconds)` from where the request saw it. */
export function waistActions(request, offsetAt, count = 30) {
  const { q } = request.fingerprint;
  return Array.from({ length: count }, (_, action) =>
    q.with(WAIST, q[WAIST] + offsetAt((action + 1) / request.actionRateHz)),
  );
}

export const creep = (request) => waistActions(request, (seconds) => 0.1 * seconds ** 2);

/** How the world behaves when nothing is wrong and everyone answers. */
const CALM = {
  stopInput: false,
  /** Whether the driver gives readings. */
  powered: true,
  /** Whether what the executor acknowledges reaches the core. */
  reportsArrive: true,
  /** Alters those reports. */
  garble: (report) => report,
  policyConnects: true,
  /** Null for silence. */
  policy: creep,
  trembling: false,
  pushedByRad: 0,
  /** The age of the joints' reading. */
  lateByMs: 0,
  /** On the tool, in its own frame. */
  forceN: [0, 0, 0],
  /** Where a part stops the gripper. */
  gripStopsAt: -Infinity,
  sightings: [],
  /** What the host's guards say. */
  facts: {},
};

/** A real core and executor around an ideal robot. Each command is checked against every chart's state. */
export class World {
  nowMs = 0;
  commands = [];
  chunks = [];
  reasons = [];
  requests = [];
  moves = [];
  inputs = [];
  ended = false;
  /** Sets the controls anew before each tick. */
  beforeTick = null;

  constructor(
    cell,
    { watched = null, connected = true, episodes = undefined, supervision = undefined } = {},
  ) {
    this.calm();
    this.cell = cell;
    this.periodMs = 1000 / cell.robot.rateHz;
    const names = cell.extension?.guards ?? [];
    const guards = Object.fromEntries(names.map((name) => [name, () => this.facts[name] ?? "unknown"]));
    const inspect = watched ? watchMoves(watched, (move) => this.moves.push(move)) : undefined;
    this.core = new Core({
      cell,
      seed: 0,
      episodes,
      supervision,
      receiveOnly: false,
      inspect,
      extension: { guards },
    });
    this.executor = new Executor(this.core.limits, cell.robot.leaseTtlMs);
    this.robot = new StrictRobot(cell);
    this.sentCheck = new StrictRobot(cell);
    const { bus } = this.core;
    bus.chunk$.subscribe((chunk) => this.chunks.push(chunk));
    bus.state$.subscribe(({ tool }) => {
      this.toolM = tool;
    });
    bus.reason$.subscribe((reason) => this.reasons.push(reason));
    bus.request$.subscribe((request) => {
      this.requests.push(request);
      const reply = this.policy?.(request);
      if (reply) this.reply(reply, request);
    });
    bus.signal$.subscribe(({ signal }) => {
      if (signal.type === "policy.handshake" && this.policyConnects) this.connect();
    });
    if (connected) this.connect();
  }

  get command() {
    return this.commands.at(-1);
  }

  get codes() {
    return this.reasons.map(({ code }) => code);
  }

  calm(changes = {}) {
    return Object.assign(this, CALM, changes);
  }

  is(chart, state) {
    return this.core.snapshotOf(chart).matches(state);
  }

  person(action, more = {}) {
    this.inputs.push({ type: "human", request: { action, ...more } });
  }

  end() {
    this.ended = true;
    this.inputs.push({ type: "end", why: "duration" });
  }

  connect() {
    this.inputs.push({ type: "policy.ready", identity: IDENTITY });
  }

  /** Answers a request on the next tick. `changes` go over the envelope. */
  reply(reply, request = this.requests.at(-1), changes = {}) {
    const envelope = { ...envelopeOf(reply, request, IDENTITY).envelope, ...changes };
    this.deliver(envelope);
    return envelope;
  }

  deliver(envelope) {
    this.inputs.push({ type: "chunk", envelope });
  }

  /** Sends an event straight to a chart, for what the world cannot cause. */
  inject(chart, event) {
    this.core.bus.event$.next({ chart, event });
  }

  tick(lateByMs = 0) {
    const { core, executor } = this;
    if (core.bus.cycle >= 0) this.nowMs += this.periodMs + lateByMs;
    this.beforeTick?.(this);
    executor.watch(this.nowMs);
    const command = core.tick(this.nowMs, this.read(), this.takeInputs());
    const played = executor.next(command, this.nowMs);
    if (command) {
      this.robot.write(played);
      this.sentCheck.write(command.sent);
      checkMeanings(this, command);
      this.commands.push(command);
    }
    core.afterSend();
    return command;
  }

  run(ms) {
    const endMs = this.nowMs + ms;
    while (this.nowMs < endMs) this.tick();
  }

  until(done, what = String(done), withinMs = 25_000) {
    const endMs = this.nowMs + withinMs;
    while (!done()) {
      if (this.nowMs > endMs) throw new Error(`Never saw ${what}. ${this.describe()}`);
      this.tick();
    }
  }

  /** Until the arm moves on a chunk. */
  follow() {
    this.until(() => this.command?.chunkId && !this.core.sent.atRest, "the policy move the arm");
    return this;
  }

  describe() {
    const states = Object.entries(this.core.switchboard.actors).map(
      ([chart, actor]) => `${chart} ${JSON.stringify(actor.getSnapshot().value)}`,
    );
    const reasons = this.reasons.slice(-4).map(({ t, code, message }) => `${t} ${code} ${message}`);
    return `At ${this.nowMs} ms: ${states.join(", ")}. Reasons: ${reasons.join(" | ")}`;
  }

  takeInputs() {
    const { report } = this.executor;
    if (this.reportsArrive && (report !== this.reported || this.garble !== this.garbledBy)) {
      this.inputs.push({ type: "executor", report: this.garble(report) });
      this.reported = report;
      this.garbledBy = this.garble;
    }
    for (const sighting of this.sightings) {
      this.inputs.push({ type: "sighting", sighting: { ...sighting, atMs: this.nowMs } });
    }
    return this.inputs
      .splice(0)
      .map((input) =>
        input.type === "chunk"
          ? { ...input, envelope: { ...input.envelope, receivedAt: this.nowMs } }
          : input,
      );
  }

  read() {
    const { nowMs, powered, cell } = this;
    const flicker = this.core.bus.cycle % 2 === 0 ? 1 : -1;
    const q = this.robot.q.map((at, joint) =>
      cell.limits.isGripper[joint] ? Math.max(at, this.gripStopsAt) : at,
    );
    q[WAIST] += this.pushedByRad;
    if (this.trembling) q[SHOULDER] += flicker * TREMBLE_RAD;
    // The flicker stands for noise, without which a sensor counts as frozen.
    const wrench = powered && cell.robot.hasWrench ? [...this.forceN, flicker * 1e-9, 0, 0] : null;
    const reading = {
      eventT: nowMs - this.lateByMs,
      wrench,
      wrenchT: nowMs,
      trueWrench: null,
      stop: this.stopInput,
      base: null,
      baseT: 0,
    };
    return { ...reading, valid: powered, q: powered ? q : [] };
  }
}
