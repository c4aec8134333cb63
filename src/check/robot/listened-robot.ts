import type { Cell } from "../../../actors/cell/cell.ts";
import type { Sighting } from "../../../actors/inputs.ts";
import type { Robot, RobotReading } from "../../../actors/ports.ts";
import { InputError } from "../../errors.ts";
import { JointMap } from "../../remote/joint-map.ts";
import { WRITERS } from "../../runtime/driver.ts";
import { type Heard, Listener } from "./listener.ts";

/** Connects to a bridge that has the cell's joints and cameras. */
export async function listenerFor(url: string, cell: Cell): Promise<[Listener, JointMap]> {
  const listener = await Listener.open(url);
  try {
    const { device, cameras } = listener.hello;
    const missing = Object.keys(cell.cameras).find((camera) => !cameras.includes(camera));
    if (missing === undefined) return [listener, new JointMap(cell, listener.hello)];
    throw new InputError(
      `${device} has no camera "${missing}". It has ${cameras.join(", ") || "none"}. Give the bridge and the cell the same cameras.`,
    );
  } catch (error) {
    await listener.close();
    throw error;
  }
}

function readingOf({ state, measuredAtMs }: Heard, map: JointMap, nowMs: number): RobotReading {
  const atMs = nowMs - (performance.now() - measuredAtMs);
  const stampOf = (ageMs: number | null): number => atMs + (state.ageMs ?? 0) - (ageMs ?? 0);
  const sightings = state.sightings?.map(
    ({ ageMs, ...seen }) => ({ ...seen, atMs: stampOf(ageMs) }) as Sighting,
  );
  const wrench = state.wrench && { wrench: state.wrench, wrenchAtMs: stampOf(state.wrenchAgeMs) };
  return { q: map.toCell(state.q ?? []), atMs, stop: state.stop, sightings, ...wrench };
}

/** A bridge's robot as a driver that can only be read. Its writers say what it takes, and do nothing. */
export async function listenedRobot(url: string, cell: Cell): Promise<Robot> {
  const [listener, map] = await listenerFor(url, cell);
  const { identity, commands } = listener.hello;
  let unread: Heard | null = null;
  let reading: RobotReading | null = null;
  const hearing = (async (): Promise<void> => {
    for await (const heard of listener.hear(map.names, cell.robot.rateHz)) unread = heard ?? unread;
  })();
  return {
    ...Object.fromEntries(commands.map((kind) => [WRITERS[kind], () => undefined])),
    write: () => undefined,
    identity: identity ?? undefined,
    read(nowMs) {
      if (listener.problem) throw new Error(listener.problem);
      if (unread) reading = readingOf(unread, map, nowMs);
      unread = null;
      return reading;
    },
    close: () => listener.close().then(() => hearing),
  };
}
