import type { Card, Skill } from "../../../actors/cell/resolve-skill.ts";
import type { CommandPacket, ReasonPacket, StatePacket } from "../../../actors/packets.ts";
import type { Robot, RobotReading } from "../../../actors/ports.ts";
import { statePath } from "../../../actors/switchboard.ts";
import type { ChartName } from "../../../machines/routing.ts";
import type { Facts } from "../../../machines/signals.ts";
import { asPolicy, type Policy, PolicyLost } from "../../policy/policy.ts";
import { standIn } from "../../policy/stand-in.ts";
import { writersAround } from "../../runtime/driver.ts";
import { type Runtime, stageRuntime } from "../../runtime/runtime.ts";
import { Session } from "../../runtime/session.ts";
import { simulate } from "../../sim/simulate.ts";
import { closing, demand } from "../case.ts";
import { type Move, watchMoves } from "../moves.ts";
import type { TaskCaseOptions } from "./options.ts";
import { auditLive, Receipts } from "./promise-watch.ts";

/** A real runtime around the host's driver and policy, with the controls that a path works. */
export class Stage {
  /** What the host's guards say. */
  facts: Facts = {};
  stopIsOn = false;
  policyIsDown = false;
  /** Keeps back the driver's sightings. */
  blind = false;
  /** Makes the first joint's reading flicker, so that no move counts as done. */
  trembling = false;
  /** Makes each gripper read as its command, as if it had closed on nothing. */
  gripIsEmpty = false;
  /** Whether to act on a card without waiting for the arm to move. */
  hurried = false;
  nowMs = 0;
  command: CommandPacket | null = null;
  runtime!: Runtime;
  readonly moves: Move[] = [];
  readonly faults: ReasonPacket[] = [];
  readonly driver = new Receipts();
  private measured: StatePacket | null = null;

  private constructor(
    readonly options: TaskCaseOptions,
    readonly skill: Skill,
    private readonly robot: Robot,
  ) {}

  /** Plays on a new runtime, brings it to rest, and returns what the task chart did. */
  static async play(
    options: TaskCaseOptions,
    skill: Skill,
    act: (stage: Stage) => Promise<void>,
  ): Promise<Move[]> {
    const { cell, robot: makeRobot = simulate, policy: makePolicy = standIn } = options;
    const robot = await makeRobot(cell);
    return closing(robot, async () => {
      demand(robot.simulated === true, "Paths move the robot, so it must declare `simulated: true`.");
      const stage = new Stage(options, skill, robot);
      await stage.open(asPolicy(await makePolicy(cell)));
      await closing(stage.runtime, async () => {
        const judge = await auditLive(stage.runtime, cell, skill.name);
        await act(stage);
        judge(await stage.runtime.close());
      });
      return stage.moves;
    });
  }

  /** The card that the task is in. */
  get card(): Card | undefined {
    const [, name] = this.stateOf("task").split(".");
    return this.skill.cards.find((card) => card.name === name);
  }

  stateOf(chart: ChartName): string {
    return statePath(this.runtime.actors[chart].getSnapshot().value);
  }

  async tick(): Promise<void> {
    const before = this.stateOf("task");
    this.command = this.runtime.tick();
    this.nowMs += 1000 / this.options.cell.robot.rateHz;
    const { command, measured: state, robot } = this;
    this.driver.match(command);
    if (command && state && before === this.stateOf("task"))
      for (const name of before.split(".")) this.options.states?.[name]?.({ state, command, robot });
    await this.runtime.settled();
  }

  /** Whether it happened within the time. */
  async reaches(happened: () => unknown, withinMs: number): Promise<boolean> {
    const endMs = this.nowMs + withinMs;
    while (!happened()) {
      if (this.nowMs >= endMs) return false;
      await this.tick();
    }
    return true;
  }

  get patienceMs(): number {
    return 1000 * ((this.options.withinS ?? 20) + (this.card?.timeoutS ?? 0));
  }

  async until(what: string, happened: () => unknown): Promise<void> {
    if (!(await this.reaches(happened, this.patienceMs)))
      throw new Error(`Never saw ${what}. ${this.describe()}`);
  }

  describe(): string {
    const faults = this.faults.slice(-3).map(({ code, message }) => ` ${code}: ${message}`);
    return `At ${Math.round(this.nowMs)} ms the task is in ${this.stateOf("task")}.${faults.join("")}`;
  }

  private async open(policy: Policy): Promise<void> {
    const { cell } = this.options;
    const guards = (cell.extension?.guards ?? []).map((name) => [name, () => this.facts[name] ?? "unknown"]);
    const options = {
      cell,
      skill: this.skill.name,
      robot: this.watchedRobot(),
      policy: this.severable(policy),
      extension: cell.extension ? { ...cell.extension, guards: Object.fromEntries(guards) } : undefined,
    };
    // A host's inspector is spared the events that change nothing, and a path has to see those too.
    const inspect = watchMoves("task", (move) => this.moves.push(move));
    this.runtime = await stageRuntime(options, (given) => new Session({ ...given, inspect }));
    this.runtime.states$.subscribe((state) => {
      this.measured = state;
    });
    this.runtime.reasons$.subscribe((reason) => reason.response && this.faults.push(reason));
  }

  private watchedRobot(): Robot {
    return {
      simulated: true,
      read: (nowMs) => {
        const reading = this.robot.read(nowMs);
        return reading && this.altered(reading);
      },
      ...writersAround(this.robot, (write, position) => {
        this.driver.add(position);
        return write();
      }),
    };
  }

  private altered(reading: RobotReading): RobotReading {
    const { robot, limits } = this.options.cell;
    const { cycle = 0, sent } = this.command ?? {};
    const q = Array.from(reading.q, (at, joint) =>
      this.gripIsEmpty && limits.isGripper[joint] ? (sent?.[joint] ?? at) : at,
    );
    if (this.trembling) q[0] += (cycle % 2 === 0 ? 1.5 : -1.5) * robot.stillTolerance;
    const sightings = this.blind ? [] : reading.sightings;
    return { ...reading, q, sightings, stop: this.stopIsOn || reading.stop };
  }

  /** It counts as simulated, so that the virtual clock waits for it and a path goes the same way each time. */
  private severable(policy: Policy): Policy {
    const reach = (): Policy => {
      if (this.policyIsDown) throw new PolicyLost("the path has cut the connection");
      return policy;
    };
    return {
      simulated: true,
      label: policy.label,
      loadTimeoutMs: policy.loadTimeoutMs,
      connect: async (signal) => reach().connect?.(signal),
      infer: (observation, signal) => reach().infer(observation, signal),
      close: () => policy.close?.(),
    };
  }
}
