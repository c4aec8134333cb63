import { randomUUID } from "node:crypto";
import type { ExecutorCommand } from "../../actors/executor/drive.ts";
import type { Inspection } from "../../actors/inputs.ts";
import type { RobotReading } from "../../actors/ports.ts";
import { JointMap } from "../remote/joint-map.ts";
import { type Command, type Hello, PROTOCOL_VERSION, type Start, type State } from "../remote/messages.ts";
import { stopRows } from "../remote/vectors.ts";
import type { Player } from "./player.ts";
import { ageOf, checkTiming, identityOn, listOf, MAX_MESSAGE, reportOn } from "./post.ts";

function aged({ atMs, ...answers }: Inspection, nowMs: number): State["inspection"] {
  return { ...answers, ageMs: nowMs - atMs };
}

/** Between the player and the wire. It shows the joints as the cell says that its driver does. */
export class Translator {
  private readonly description: Hello;
  private readonly joints: JointMap;
  /** For each of the cell's joints, its place in the runtime's order. And the reverse. */
  private places: number[] = [];
  private indices: number[] = [];

  constructor(private readonly player: Player) {
    const { cell, robot, kind, device } = player;
    const joints = cell.limits.joints.map((name, joint) => ({
      name: cell.robot.joints[name].driver?.name ?? name,
      unit: cell.model.joints[joint].kind === "slide" ? ("m" as const) : ("rad" as const),
      lower: null,
      upper: null,
    }));
    this.description = {
      ...{ type: "hello", version: PROTOCOL_VERSION, resource: "arm", device, robotEpoch: randomUUID() },
      identity: identityOn(robot),
      ...{ simulated: robot.simulated === true, lockstep: false, hasWrench: cell.robot.hasWrench },
      ...{
        joints,
        commands: [kind],
        cameras: [],
        unchecked: [],
        epoch: 0,
        holding: null,
        cell: cell.name.slice(0, 256),
      },
    };
    this.joints = new JointMap(cell, this.description);
  }

  hello(): Hello {
    const { joints, description } = this;
    const { epoch, holding } = this.player.legacy;
    const { limits } = this.player.cell;
    const [lower, upper] = [joints.toDriver(limits.lower), joints.toDriver(limits.upper)];
    return {
      ...description,
      joints: description.joints.map((joint, at) => ({
        ...joint,
        lower: Math.min(lower[at], upper[at]),
        upper: Math.max(lower[at], upper[at]),
      })),
      epoch,
      holding:
        holding && Object.fromEntries(joints.toDriver(holding).map((at, joint) => [joints.names[joint], at])),
    };
  }

  /** Throws unless the run fits the robot. */
  agreeTo(start: Start): void {
    const { joints, kind } = start;
    const { names } = this.joints;
    const { cell, kind: ownKind } = this.player;
    if (joints.length !== names.length || !names.every((name) => joints.includes(name)))
      throw new Error(`The run must command just these joints: ${names.join(", ")}. Serve the same cell.`);
    if (kind !== ownKind)
      throw new Error(
        `The run sends ${kind} commands, and ${ownKind} ones are served. Serve the same cell, with its skill.`,
      );
    checkTiming(start, cell.robot.rateHz);
    this.places = names.map((name) => joints.indexOf(name));
    this.indices = joints.map((name) => names.indexOf(name));
  }

  state(step: number, reading: RobotReading | null, nowMs: number): State {
    const state = this.view(step, reading, nowMs);
    const { q } = state;
    state.q = q && this.indices.map((joint) => q[joint]);
    return state;
  }

  /** With the joints in the greeting's order. */
  view(step: number, reading: RobotReading | null, nowMs: number): State {
    const { report, taken, stopSteps } = this.player.executor;
    const ageMs = ageOf(reading?.atMs, nowMs);
    const q = reading && ageMs !== null ? this.joints.toDriver(reading.q) : null;
    return {
      type: "state",
      step,
      q,
      ageMs,
      wrench: listOf(reading?.wrench),
      wrenchAgeMs: ageOf(reading?.wrenchAtMs, nowMs),
      trueWrench: listOf(reading?.trueWrench),
      sightings:
        reading?.sightings?.map(({ part, pose, atMs }) => ({ part, pose, ageMs: nowMs - atMs })) ?? null,
      inspection: reading?.inspection ? aged(reading.inspection, nowMs) : null,
      success: reading?.success === true,
      ended: reading?.ended === true,
      stop: Boolean(reading?.stop),
      fault: this.player.fault?.slice(0, MAX_MESSAGE) ?? null,
      report: reportOn(report),
      taken,
      stopSteps,
    };
  }

  /** Throws if it is malformed. */
  command({ cycle, lease, epoch, offer, sent, torque, stop, blind }: Command): ExecutorCommand {
    const { joints } = this;
    return {
      cycle,
      lease,
      epoch,
      offer,
      sent: joints.toCell(this.inCellOrder(sent)),
      torque: torque && joints.torqueToDriver(this.inCellOrder(torque)),
      binding: blind ? "STALE_STATE" : null,
      stop: stop && this.rowsOf(stop),
    };
  }

  private inCellOrder(values: ArrayLike<number>): number[] {
    const { places } = this;
    if (values.length !== places.length)
      throw new Error(`A command is malformed: it needs ${places.length} joints.`);
    return places.map((place) => values[place]);
  }

  private rowsOf(stop: Uint8Array): Float64Array {
    const { length } = this.places;
    const rows = stopRows(stop, length);
    for (let at = 0; at < rows.length; at += length)
      rows.set(this.joints.toCell(this.inCellOrder(rows.subarray(at, at + length))), at);
    return rows;
  }
}
