import { poseOf } from "../../../actors/cell/resolve-world.ts";
import type { Pose } from "../../../actors/geometry/model.ts";
import { Placement } from "../../../actors/geometry/placement.ts";
import { composePoses, IDENTITY_POSE, invertPose } from "../../../actors/geometry/pose.ts";
import type { CommandPacket, StatePacket } from "../../../actors/packets.ts";
import { CHARTS } from "../../../machines/routing.ts";
import type { Message } from "../../record/format/layout.ts";
import type { Moment, RunInfo } from "../protocol.ts";
import { type ChunkStore, packetsOn } from "./chunk-store.ts";
import type { Recall } from "./recall.ts";
import { ToolPaths, type Waypoint } from "./tool-paths.ts";

const AROUND_MS = 2000;

/** The last at or before the time, or else the first. */
function latest<Packet extends { readonly t: number }>(
  packets: readonly Packet[],
  t: number,
): Packet | undefined {
  return packets.findLast((packet) => packet.t <= t) ?? packets[0];
}

/** The robot, its scene and its charts at one tick. */
export class Moments {
  private readonly paths: ToolPaths;

  constructor(
    private readonly store: ChunkStore,
    private readonly recall: Recall,
    private readonly drawings: RunInfo["charts"],
  ) {
    this.paths = new ToolPaths(store);
  }

  at(askedMs: number): Moment {
    const { table, cell } = this.store;
    const aroundMs = Math.max(0, Math.min(askedMs, table.endMs));
    const loaded = table
      .between(aroundMs - AROUND_MS, aroundMs + AROUND_MS)
      .map((place) => this.store.load(place));
    const messages = ([] as Message[]).concat(...loaded);
    const [commands, states] = [packetsOn(messages, "command"), packetsOn(messages, "state")];
    const command = latest(commands, aroundMs);
    const { t = aroundMs, holder = "NONE", epoch = 0, mode = "position" } = command ?? {};
    const { card = null, chunkId = null, binding = null } = command ?? {};
    const measured = states.filter(({ valid }) => valid);
    const q = latest(measured, t)?.q ?? command?.sent ?? cell.robot.home ?? cell.limits.joints.map(() => 0);
    const basePoseAt = this.basePoses(states);
    const basePose = basePoseAt(t);
    const near = commands.filter((other) => Math.abs(other.t - t) <= AROUND_MS);
    return {
      ...{ t, holder, epoch, mode, card, chunkId, binding, q, basePose },
      parts: this.parts(t, card, this.paths.toolPose({ q, basePose })),
      proposedPath: this.paths.lines([
        ...this.paths.commanded(near, "proposed", basePoseAt),
        ...this.rejected(messages, commands, t, basePose),
      ]),
      sentPath: this.paths.lines(this.paths.commanded(near, "sent", basePoseAt)),
      charts: this.charts(t),
    };
  }

  private basePoses(states: readonly StatePacket[]): (t: number) => Pose {
    const located = states.filter(({ base }) => base !== null);
    return (t) => invertPose(Placement.of(this.store.cell, latest(located, t)?.base).toArm(IDENTITY_POSE));
  }

  /** The nearest rejected chunk. No command holds its path, so the runtime's own decoder reads it from its input. */
  private rejected(
    messages: readonly Message[],
    commands: readonly CommandPacket[],
    t: number,
    basePose: Pose,
  ): Waypoint[] {
    const [nearest] = packetsOn(messages, "chunk")
      .filter((chunk) => chunk.verdict === "rejected" && Math.abs(chunk.t - t) <= AROUND_MS)
      .sort((a, b) => Math.abs(a.t - t) - Math.abs(b.t - t));
    if (!nearest) return [];
    const envelope = packetsOn(messages, "input")
      .flatMap(({ input, seq }) => (input.type === "chunk" && seq < nearest.seq ? [input.envelope] : []))
      .findLast(({ chunkId }) => chunkId === nearest.chunkId);
    if (!envelope) return [];
    const commanded = commands.find(({ cycle }) => cycle === envelope.requestCycle)?.sent;
    return this.paths.asked(envelope, commanded ?? envelope.fingerprint.q, basePose);
  }

  /** A held part that has not been seen lately is where its grasp puts it. */
  private parts(t: number, card: string | null, tool: Pose): Moment["parts"] {
    const { cell, skill } = this.store;
    const held = skill.cards.find(({ name }) => name === card)?.holding;
    const poses = Object.entries(cell.world.parts).flatMap(([name, { grasp, maxAgeMs }]) => {
      const seen = this.recall.sighting(name, t);
      const isCarried = name === held && !(seen && t - seen.atMs <= maxAgeMs);
      const pose = isCarried ? composePoses(tool, invertPose(poseOf(grasp))) : seen?.pose;
      return pose ? [[name, pose]] : [];
    });
    return Object.fromEntries(poses);
  }

  private charts(t: number): Moment["charts"] {
    const states = CHARTS.map((chart) => {
      const last = this.recall.transition(chart, t);
      return [
        chart,
        last === undefined ? null : { path: last?.toPath ?? this.drawings[chart].initial, last },
      ];
    });
    return Object.fromEntries(states);
  }
}
