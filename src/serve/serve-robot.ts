import type { Cell } from "../../actors/cell/cell.ts";
import { commandKindOf } from "../../actors/cell/command-kind.ts";
import { skillToRun } from "../../actors/episodes/cards.ts";
import type { Base, Robot } from "../../actors/ports.ts";
import type { Resource } from "../../machines/signals.ts";
import type { Report } from "../bringup/evidence-pipe.ts";
import { InputError } from "../errors.ts";
import { DEFAULT_PORT, TOKEN_VARIABLE } from "../remote/messages.ts";
import { checkDriverTakes } from "../runtime/driver.ts";
import { checkCellAndSkill } from "../runtime/options.ts";
import { release } from "../runtime/release.ts";
import { ArmPost } from "./arm-post.ts";
import { BasePost } from "./base-post.ts";
import type { Listener } from "./listener.ts";
import { Lookout } from "./lookout.ts";
import { type OnWrite, Player } from "./player.ts";
import type { Post } from "./post.ts";
import { SeenKeys } from "./seen-keys.ts";
import { Station } from "./station.ts";
import { StationClock } from "./station-clock.ts";

export interface ServeOptions {
  readonly cell: Cell;
  /** Decides the kind of command. Default: the cell's first. */
  readonly skill?: string;
  /** Default 127.0.0.1. Any address but loopback needs a token. */
  readonly host?: string;
  /** Default 7447, and 7448 for `serveBase`. With 0, any that is free. */
  readonly port?: number;
  /** For the robot's base. Default: the one after `port`, or with 0 any that is free. */
  readonly basePort?: number;
  /** Default: `REINS_BRIDGE_TOKEN`. */
  readonly token?: string;
  /** For a simulator: time passes only as the runtime ticks, as fast as the two can go. */
  readonly lockstep?: boolean;
  /** Told of each arm's position and base's velocity that was taken, stops and holds included. It must not block. */
  readonly onWrite?: (values: readonly number[], nowMs: number, executor: Resource) => void;
  /** Told of each idempotency key as an executor accepts it. Both acknowledge a lease, so each tells of it once. */
  readonly onKey?: (key: string, executor: Resource) => void;
  /** Under `reins up`, pass `evidencePipe()`. It is told the evidence of a robot bridge. */
  readonly report?: Report | null;
  /** Told what `onWrite`, `onKey`, `report` or the robot's `close` throws. */
  readonly onError?: (error: unknown) => void;
}

export interface ServedRobot {
  /** `bridge://HOST:PORT` */
  readonly url: string;
  /** That of the base's executor, which the arm's names by itself. Null unless both are served. */
  readonly baseUrl: string | null;
  /** Ends the lease, brings the robot to rest, and closes it. */
  close(): Promise<void>;
}

type Driver = Pick<Robot, "simulated" | "close">;

function watchersOf({ onWrite, onKey, onError }: ServeOptions, executor: Resource): [SeenKeys, OnWrite] {
  const safely = (tell: () => void): void => {
    try {
      tell();
    } catch (error) {
      onError?.(error);
    }
  };
  return [
    new SeenKeys((key) => safely(() => onKey?.(key, executor))),
    (values, nowMs) => safely(() => onWrite?.(values, nowMs, executor)),
  ];
}

function clockFor(drivers: readonly Driver[], { cell, lockstep }: ServeOptions): StationClock {
  if (cell.robot.lockstep)
    throw new InputError(
      `Cell "${cell.name}" has robot.lockstep, which is for an environment that steps. Use \`reins-bridge gym\`.`,
    );
  if (lockstep && !drivers.every(({ simulated }) => simulated === true))
    throw new InputError("Only a simulator can wait for a runtime. Leave `lockstep` out.");
  return new StationClock(1000 / cell.robot.rateHz, lockstep === true);
}

function armPostFor(robot: Robot, options: ServeOptions, clock: StationClock): ArmPost {
  const { cell, skill } = options;
  const kind = commandKindOf(cell, skillToRun(cell, skill, undefined));
  checkDriverTakes(robot, kind);
  const [keys, onWrite] = watchersOf(options, "arm");
  return new ArmPost(new Player(robot, cell, kind, onWrite, clock, keys));
}

function basePostFor(base: Base, options: ServeOptions, clock: StationClock): BasePost {
  const { name, robot, base: settings } = options.cell;
  if (!settings) throw new InputError(`Cell "${name}" has no \`base\`. Serve the cell that drives this one.`);
  if (typeof base.read !== "function" || typeof base.write !== "function")
    throw new InputError("`base` is no base. Pass an object with `read` and `write`.");
  return new BasePost(base, { name, robot, base: settings }, clock, ...watchersOf(options, "base"));
}

/** A station's sockets, and its end. */
class Serving {
  private readonly listeners: Listener[] = [];

  constructor(
    private readonly station: Station,
    private readonly options: ServeOptions,
  ) {}

  async listen(post: Post, port: number, report: Report | null = null): Promise<string> {
    const { host = "127.0.0.1", token = process.env[TOKEN_VARIABLE]?.trim() } = this.options;
    const { Listener } = await import("./listener.ts");
    const door = { host, port, token, tokenVariable: TOKEN_VARIABLE };
    const listener = new Listener(door, (path, socket) => {
      if (path === "/control") this.station.admit(post, socket);
      else if (path === "/states") this.station.admitReader(lookout, socket);
    });
    const url = await listener.open().catch(async (error) => {
      await this.stopListening();
      throw error;
    });
    const lookout = new Lookout(post, url, report, this.options.onError);
    this.station.showTo(lookout);
    this.listeners.push(listener);
    return url;
  }

  /** Gives the function that ends it. */
  run(drivers: readonly Driver[]): () => Promise<void> {
    const closed = this.station.run().then(async () => {
      await this.stopListening();
      for (const driver of drivers) await release(driver, (error) => this.options.onError?.(error));
    });
    return () => {
      this.station.close();
      return closed;
    };
  }

  private async stopListening(): Promise<void> {
    await Promise.all(this.listeners.map((listener) => listener.close()));
  }
}

/** Puts a robot behind the executor protocol, for one runtime at a time. Its base gets an executor of its own. */
export async function serveRobot(robot: Robot, options: ServeOptions): Promise<ServedRobot> {
  const { cell, skill, port = DEFAULT_PORT, basePort = port && port + 1 } = options;
  checkCellAndSkill(cell, skill);
  if (typeof robot?.read !== "function")
    throw new InputError(
      "`robot` is no robot. Pass an object with `read` and `write`, or `await simulate(cell)`.",
    );
  const base = cell.base && robot.base;
  const drivers = base ? [base, robot] : [robot];
  const clock = clockFor(drivers, options);
  const arm = armPostFor(robot, options, clock);
  const below = base && basePostFor(base, options, clock);
  const serving = new Serving(new Station(below ? [below, arm] : [arm], clock), options);
  const baseUrl = below ? await serving.listen(below, basePort) : null;
  arm.basePort = baseUrl === null ? null : Number(new URL(baseUrl).port);
  return { url: await serving.listen(arm, port, options.report), baseUrl, close: serving.run(drivers) };
}

/** Serves a base alone, in a process apart from its arm's. */
export async function serveBase(base: Base, options: ServeOptions): Promise<ServedRobot> {
  checkCellAndSkill(options.cell, options.skill);
  const clock = clockFor([base ?? {}], options);
  const post = basePostFor(base ?? {}, options, clock);
  const serving = new Serving(new Station([post], clock), options);
  const url = await serving.listen(post, options.port ?? DEFAULT_PORT + 1, options.report);
  return { url, baseUrl: null, close: serving.run([base]) };
}
