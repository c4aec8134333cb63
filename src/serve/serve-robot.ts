import type { Cell } from "../../actors/cell/cell.ts";
import { commandKindOf } from "../../actors/cell/command-kind.ts";
import { skillToRun } from "../../actors/episodes/cards.ts";
import type { Robot } from "../../actors/ports.ts";
import { InputError } from "../errors.ts";
import { DEFAULT_PORT, TOKEN_VARIABLE } from "../remote/messages.ts";
import { checkDriverTakes } from "../runtime/driver.ts";
import { checkCellAndSkill } from "../runtime/options.ts";
import { release } from "../runtime/release.ts";
import { Player } from "./player.ts";
import { Station } from "./station.ts";

export interface ServeOptions {
  readonly cell: Cell;
  /** Decides the kind of command. Default: the cell's first. */
  readonly skill?: string;
  /** Default 127.0.0.1. Any address but loopback needs a token. */
  readonly host?: string;
  /** Default 7447. With 0, any that is free. */
  readonly port?: number;
  /** Default: `REINS_BRIDGE_TOKEN`. */
  readonly token?: string;
  /** Told of each position that the robot has taken, stops and holds included. It must not block. */
  readonly onWrite?: (position: readonly number[], nowMs: number) => void;
  /** Told what `onWrite` or the robot's `close` throws. */
  readonly onError?: (error: unknown) => void;
}

export interface ServedRobot {
  /** `bridge://HOST:PORT` */
  readonly url: string;
  /** Ends the lease, brings the robot to rest, and closes it. */
  close(): Promise<void>;
}

function playerFor(robot: Robot, { cell, skill, onWrite, onError }: ServeOptions): Player {
  checkCellAndSkill(cell, skill);
  if (typeof robot?.read !== "function")
    throw new InputError(
      "`robot` is no robot. Pass an object with `read` and `write`, or `await simulate(cell)`.",
    );
  if (cell.robot.lockstep)
    throw new InputError(
      `Cell "${cell.name}" has robot.lockstep, and a served robot runs in real time. Use \`reins-bridge gym\`.`,
    );
  const kind = commandKindOf(cell, skillToRun(cell, skill, undefined));
  checkDriverTakes(robot, kind);
  return new Player(robot, cell, kind, (position, nowMs) => {
    try {
      onWrite?.(position, nowMs);
    } catch (error) {
      onError?.(error);
    }
  });
}

/** Puts a robot behind the executor protocol, for one runtime at a time. */
export async function serveRobot(robot: Robot, options: ServeOptions): Promise<ServedRobot> {
  const station = new Station(playerFor(robot, options));
  const { host = "127.0.0.1", port = DEFAULT_PORT, token = process.env[TOKEN_VARIABLE]?.trim() } = options;
  const { Listener } = await import("./listener.ts");
  const listener = new Listener({ host, port, token, tokenVariable: TOKEN_VARIABLE }, (socket) =>
    station.admit(socket),
  );
  const url = await listener.open();
  const closed = station.run().then(async () => {
    await Promise.all([listener.close(), release(robot, (error) => options.onError?.(error))]);
  });
  return {
    url,
    close: () => {
      station.close();
      return closed;
    },
  };
}
