import type { Cell } from "../../actors/cell/cell.ts";
import type { Base, Robot } from "../../actors/ports.ts";
import { InputError } from "../errors.ts";
import { checkCellAndSkill, checkKeys } from "../runtime/options.ts";
import { DirectWriter } from "./direct-writer.ts";
import { type ExecutorFacts, factsOf } from "./facts.ts";
import { RemoteArm } from "./remote-arm.ts";
import { RemoteBase } from "./remote-base.ts";

/** Longer than a run waits, so that the run's own limit is the one that counts. */
const RESET_TIMEOUT_MS = 31_000;

export interface RemoteRobot extends Robot {
  readonly executor: ExecutorFacts;
  close(): Promise<void>;
}

export interface RobotAtOptions {
  /** The executor of the cell's base. Default: the one that the arm's names. */
  readonly base?: string;
}

const arms = new WeakMap<object, RemoteArm>();

/** Only a runtime gets at the connection. A copy or a wrapper of the robot has none, so it cannot move hardware. */
export function armBehind(robot: object): RemoteArm | null {
  return arms.get(robot) ?? null;
}

function baseOf(base: RemoteBase): Base {
  const { connection } = base;
  const { device, simulated, identity } = connection.hello;
  return Object.freeze({
    simulated,
    identity: identity ?? undefined,
    read(nowMs: number) {
      base.start(0);
      connection.pass();
      base.take(nowMs);
      return base.reading;
    },
    write() {
      throw new InputError(
        `${device} takes commands only from a runtime that was given robotAt's own robot.`,
      );
    },
  });
}

function robotOf(arm: RemoteArm): RemoteRobot {
  const { connection, hello, base } = arm;
  let writer: DirectWriter | null = null;
  const write = (position: readonly number[], torque: readonly number[] | null): Promise<void> => {
    if (!hello.simulated)
      throw new InputError(`${hello.device} is hardware. Only a runtime with a trial card can command it.`);
    writer ??= new DirectWriter(arm);
    return writer.write(position, torque);
  };
  const writers: Required<Pick<Robot, "writeVelocity" | "writeTorque">> = {
    writeVelocity: (_, position) => write(position, null),
    writeTorque: (torque, position) => write(position, torque),
  };
  return Object.freeze({
    executor: factsOf(connection, base?.connection),
    simulated: hello.simulated,
    identity: hello.identity ?? undefined,
    base: base ? baseOf(base) : undefined,
    read(nowMs: number) {
      arm.start(hello.commands[0], 0);
      if (!writer) connection.pass();
      base?.connection.pass();
      arm.take(nowMs);
      const failure = connection.state?.fault ?? connection.lost;
      if (failure !== null) throw new Error(`${hello.device}: ${failure}`);
      return arm.reading;
    },
    write: (position: readonly number[]) => write(position, null),
    writeVelocity: hello.commands.includes("velocity") ? writers.writeVelocity : undefined,
    writeTorque: hello.commands.includes("torque") ? writers.writeTorque : undefined,
    resetScene: hello.simulated
      ? (episode: number) => connection.reset(episode, RESET_TIMEOUT_MS)
      : undefined,
    close: () => arm.close(),
  });
}

function baseUrlOf({ connection: { url, hello }, cell }: RemoteArm, given: string | undefined): string {
  if (given !== undefined) return given;
  if (hello.basePort) return url.replace(/\d+$/, `${hello.basePort}`);
  const fix =
    hello.cell && hello.cell !== cell.name
      ? "Serve the same cell."
      : "Give its URL with --base, or as `base`.";
  throw new InputError(`The cell has a base, and ${hello.device} names none. ${fix}`);
}

/** Connects to an executor in another process, at `bridge://HOST:PORT`. It serves one runtime, which closes it. */
export async function robotAt(url: string, cell: Cell, options: RobotAtOptions = {}): Promise<RemoteRobot> {
  checkCellAndSkill(cell, undefined);
  checkKeys(options, ["base"]);
  if (options.base !== undefined && !cell.base)
    throw new InputError(`A base's URL is given, and cell "${cell.name}" has no \`base\`. Leave it out.`);
  const { Connection } = await import("./connection.ts");
  const connection = await Connection.open(url);
  let below: typeof connection | undefined;
  try {
    const arm = new RemoteArm(connection, cell);
    if (cell.base) {
      below = await Connection.open(baseUrlOf(arm, options.base));
      arm.base = new RemoteBase(below, cell, cell.base, connection);
    }
    const robot = robotOf(arm);
    arms.set(robot, arm);
    return robot;
  } catch (error) {
    await Promise.all([connection.close(), below?.close()]);
    throw error;
  }
}
