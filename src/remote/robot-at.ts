import type { Cell } from "../../actors/cell/cell.ts";
import type { Robot } from "../../actors/ports.ts";
import { InputError } from "../errors.ts";
import { checkCellAndSkill } from "../runtime/options.ts";
import { DirectWriter } from "./direct-writer.ts";
import { type ExecutorFacts, factsOf } from "./facts.ts";
import { RemoteArm } from "./remote-arm.ts";

/** Longer than a run waits, so that the run's own limit is the one that counts. */
const RESET_TIMEOUT_MS = 31_000;

export interface RemoteRobot extends Robot {
  readonly executor: ExecutorFacts;
  close(): Promise<void>;
}

const arms = new WeakMap<object, RemoteArm>();

/** Only a runtime gets at the connection. A copy or a wrapper of the robot has none, so it cannot move hardware. */
export function armBehind(robot: object): RemoteArm | null {
  return arms.get(robot) ?? null;
}

function robotOf(arm: RemoteArm): RemoteRobot {
  const { connection, hello } = arm;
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
    executor: factsOf(connection),
    simulated: hello.simulated,
    identity: hello.identity ?? undefined,
    read(nowMs: number) {
      arm.start(hello.commands[0], 0);
      if (!writer) connection.pass();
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

/** Connects to an executor in another process, at `bridge://HOST:PORT`. It serves one runtime, which closes it. */
export async function robotAt(url: string, cell: Cell): Promise<RemoteRobot> {
  checkCellAndSkill(cell, undefined);
  const { Connection } = await import("./connection.ts");
  const connection = await Connection.open(url);
  try {
    const arm = new RemoteArm(connection, cell);
    const robot = robotOf(arm);
    arms.set(robot, arm);
    return robot;
  } catch (error) {
    await connection.close();
    throw error;
  }
}
