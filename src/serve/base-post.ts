import { randomUUID } from "node:crypto";
import { ZERO } from "../../actors/base/velocity.ts";
import type { BaseSettings } from "../../actors/cell/base.ts";
import type { Cell } from "../../actors/cell/cell.ts";
import { type BaseCommand, BaseExecutor } from "../../actors/executor/base-executor.ts";
import type { Base, BaseReading, BaseVelocity } from "../../actors/ports.ts";
import { messageOf } from "../errors.ts";
import { type Command, type Hello, PROTOCOL_VERSION, type Start, type State } from "../remote/messages.ts";
import { BASE_AXES, stopRows } from "../remote/vectors.ts";
import type { OnWrite } from "./player.ts";
import { ageOf, checkTiming, identityOn, listOf, MAX_MESSAGE, type Post, reportOn } from "./post.ts";
import type { SeenKeys } from "./seen-keys.ts";
import type { StationClock } from "./station-clock.ts";

/** How long zero is written to a base that does not come to rest. */
const SETTLE_S = 2;

/** A base behind an executor. Each runtime gets a new executor, which takes over the epoch and the keys. */
export class BasePost implements Post {
  readonly device: string;
  readonly isSimulated: boolean;
  readonly mustBeHeld = false;
  private readonly robotEpoch = randomUUID();
  private executor: BaseExecutor;
  private inheritedEpoch = 0;
  private reading: BaseReading | null = null;
  private readAtMs = 0;
  private fault: string | null = null;
  private command: BaseCommand | null = null;
  private output = ZERO;
  private periodsToSettle = 0;

  constructor(
    private readonly base: Base,
    private readonly cell: Pick<Cell, "name" | "robot"> & { readonly base: BaseSettings },
    private readonly clock: StationClock,
    private readonly keys: SeenKeys,
    private readonly onWrite: OnWrite,
  ) {
    this.device = base.identity?.id ?? `the base of cell "${cell.name}"`;
    this.isSimulated = base.simulated === true;
    this.executor = this.executorFor(cell.robot.leaseTtlMs);
  }

  get isSettled(): boolean {
    return this.periodsToSettle === 0;
  }

  get mayPause(): boolean {
    return this.executor.atRest;
  }

  hello(): Hello {
    const { device, robotEpoch } = this;
    const unit = (name: string): "rad" | "m" => (name === "yawRate" ? "rad" : "m");
    return {
      ...{ type: "hello", version: PROTOCOL_VERSION, resource: "base", device, robotEpoch },
      ...{ identity: identityOn(this.base), simulated: this.isSimulated, lockstep: false },
      joints: BASE_AXES.map((name) => ({ name, unit: unit(name), lower: null, upper: null })),
      ...{ commands: ["velocity"], hasWrench: false, cameras: [], unchecked: [] },
      ...{ epoch: this.executor.report.epoch, holding: null },
    };
  }

  begin(start: Start): void {
    if (start.kind !== "velocity" || `${start.joints}` !== `${BASE_AXES}`)
      throw new Error(`A base takes velocity commands for ${BASE_AXES.join(", ")}.`);
    checkTiming(start, this.cell.robot.rateHz);
    this.inheritedEpoch = this.executor.report.epoch;
    this.executor = this.executorFor(start.leaseTtlMs);
  }

  read(nowMs: number): void {
    const reading = this.take(nowMs);
    const numbers = reading && [...reading.pose, ...reading.velocity];
    this.executor.watch(nowMs);
    this.executor.observe(numbers?.every(Number.isFinite) ? numbers : null, reading?.atMs ?? 0);
    this.reading = reading;
    this.readAtMs = nowMs;
  }

  state(step: number): State {
    const { reading, output } = this;
    const { report } = this.executor;
    return {
      ...{ type: "state", step, q: listOf(reading?.velocity), pose: listOf(reading?.pose) },
      ...{ ageMs: ageOf(reading?.atMs, this.readAtMs), stop: Boolean(reading?.stop) },
      ...{ output, safeZero: report.safeZero === true, report: reportOn(report), taken: -1, stopSteps: 0 },
      ...{ wrench: null, wrenchAgeMs: null, trueWrench: null, sightings: null, success: null },
      fault: this.fault?.slice(0, MAX_MESSAGE) ?? null,
    };
  }

  /** The stop is only checked. This executor knows the base's limits, and works out the same one. */
  view(tick: number): State {
    return this.state(tick);
  }

  hear({ cycle, lease, epoch, offer, sent, stop }: Command): void {
    const { length } = BASE_AXES;
    if (sent.length !== length) throw new Error(`A command is malformed: it needs ${length} velocities.`);
    const last = stop?.length ? [...stopRows(stop, length).subarray(-length)] : sent;
    if (lease !== null && last.some((rate) => rate !== 0))
      throw new Error("A message is malformed at `stop`: expected rows that end in zero.");
    this.command = { cycle, lease, epoch, offer, base: sent as BaseVelocity };
  }

  play(): void {
    const { executor, command } = this;
    const nowMs = this.clock.nowMs();
    this.command = null;
    const velocity = executor.next(command, nowMs);
    this.output = velocity ?? ZERO;
    if (velocity && (this.isSimulated || executor.report.epoch > this.inheritedEpoch))
      this.write(velocity, nowMs);
    if (!executor.atRest) this.periodsToSettle = Math.ceil(SETTLE_S * this.cell.robot.rateHz);
    else this.periodsToSettle = executor.report.safeZero ? 0 : Math.max(0, this.periodsToSettle - 1);
  }

  abandon(): void {
    this.command = null;
    this.executor.abandon();
  }

  private executorFor(leaseTtlMs: number): BaseExecutor {
    const { base, robot } = this.cell;
    const legacy = { epoch: this.inheritedEpoch, keys: this.keys };
    return new BaseExecutor({ ...base, rateHz: robot.rateHz, leaseTtlMs }, legacy);
  }

  private take(nowMs: number): BaseReading | null {
    try {
      const reading = this.base.read(nowMs);
      const fits = !reading || (reading.pose?.length === 3 && reading.velocity?.length === 3);
      this.fault = fits
        ? null
        : `${this.device}: a reading needs a \`pose\` and a \`velocity\` of 3 numbers.`;
      return fits ? reading : null;
    } catch (error) {
      this.fault = `${this.device}: read threw: ${messageOf(error)}`;
      return null;
    }
  }

  private write(velocity: BaseVelocity, nowMs: number): void {
    try {
      const written: unknown = this.base.write([...velocity], nowMs);
      if (written instanceof Promise) written.catch(this.fail);
    } catch (error) {
      this.fail(error);
      return;
    }
    this.onWrite(velocity, nowMs);
  }

  private readonly fail = (error: unknown): void =>
    this.executor.refused(`${this.device} failed: ${messageOf(error)}`);
}
