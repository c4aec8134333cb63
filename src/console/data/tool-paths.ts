import { Kinematics } from "../../../actors/geometry/kinematics.ts";
import { type Pose, toolsOf, type Vec3 } from "../../../actors/geometry/model.ts";
import { composePoses } from "../../../actors/geometry/pose.ts";
import type { ChunkEnvelope } from "../../../actors/inputs.ts";
import type { CommandPacket } from "../../../actors/packets.ts";
import { ActionDecoder } from "../../../actors/proposer/action-decoder.ts";
import { finish } from "../../../actors/work.ts";
import type { ChunkStore } from "./chunk-store.ts";

const POINT_EVERY_MS = 20;

/** Joint positions, and where the arm stood for them. Null breaks the line. */
export type Waypoint = { readonly q: ArrayLike<number>; readonly basePose: Pose } | null;

/** Where joint motion takes each tool, in the scene's frame. */
export class ToolPaths {
  private readonly arms: readonly Kinematics[];
  private readonly decoder: ActionDecoder;
  private readonly ticksApart: number;

  constructor(private readonly store: ChunkStore) {
    const { cell } = store;
    this.arms = toolsOf(cell.model).map((tool) => new Kinematics({ ...cell.model, tool }));
    this.decoder = new ActionDecoder(cell, []);
    this.ticksApart = Math.ceil((POINT_EVERY_MS * cell.robot.rateHz) / 1000);
  }

  toolPose({ q, basePose }: NonNullable<Waypoint>, arm = this.arms[0]): Pose {
    arm.update(q);
    return composePoses(basePose, arm.toolPose());
  }

  lines(waypoints: readonly Waypoint[]): Vec3[][] {
    return this.arms.flatMap((arm) => {
      const lines: Vec3[][] = [[]];
      for (const waypoint of waypoints) {
        const point = waypoint && this.toolPose(waypoint, arm).position;
        if (point?.every(Number.isFinite)) lines[lines.length - 1].push(point);
        else lines.push([]);
      }
      return lines.filter((line) => line.length > 1);
    });
  }

  /** Thinned by tick number, so that the points stay where they are as the cursor moves. */
  commanded(
    commands: readonly CommandPacket[],
    field: "proposed" | "sent",
    basePoseAt: (t: number) => Pose,
  ): Waypoint[] {
    const joins = (earlier?: CommandPacket, later?: CommandPacket): boolean =>
      Boolean(earlier?.[field] && later?.[field] && later.cycle === earlier.cycle + 1);
    const waypoints: Waypoint[] = [];
    for (const [at, command] of commands.entries()) {
      const q = command[field];
      if (!q) continue;
      const isLast = !joins(command, commands[at + 1]);
      if (isLast || !joins(commands[at - 1], command) || command.cycle % this.ticksApart === 0)
        waypoints.push({ q, basePose: basePoseAt(command.t) });
      if (isLast) waypoints.push(null);
    }
    return waypoints;
  }

  /** What a chunk asked for. It is empty where the numbers do not make a path. */
  asked(chunk: ChunkEnvelope, commanded: readonly number[], basePose: Pose): Waypoint[] {
    const card = this.store.skill.cards.find(({ name }) => name === chunk.phase);
    if (!card || card.offer) return [];
    const findings = this.decoder.check(chunk, card, commanded);
    if (findings.some(({ code }) => ["WRONG_SHAPE", "TOO_LARGE", "NON_FINITE"].includes(code))) return [];
    const route = finish(this.decoder.route(chunk, card, commanded, commanded));
    if (Array.isArray(route)) return [];
    const width = commanded.length;
    const rows = Array.from({ length: route.count }, (_, row) =>
      route.points.subarray(row * width, (row + 1) * width),
    );
    return [...[route.origin, ...rows].map((q) => ({ q, basePose })), null];
  }
}
