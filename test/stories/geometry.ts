import { Geometry } from "../../dist/bench/geometry.js";
import { Sweep } from "../../dist/bench/sweep.js";
import type { Cell, CommandPacket } from "../../src/index.ts";
import { cardOf } from "./promises.ts";

// Every sent position, measured by MuJoCo alone.

function* toolFaults(cell: Cell, command: CommandPacket, tool: number[], before: number[]) {
  const { skill, card } = cardOf(cell, command);
  const capMps = Math.min(
    cell.robot.toolSpeedMps,
    skill.toolSpeedMps ?? Infinity,
    card?.toolSpeedMps ?? Infinity,
  );
  const speedMps = cell.robot.rateHz * Math.hypot(...tool.map((along, axis) => along - before[axis]));
  if (speedMps > capMps) yield `the tool moves at ${speedMps} m/s`;
  const box = cell.world.workspace;
  if (box && tool.some((along, axis) => along < box.minM[axis] || along > box.maxM[axis])) {
    yield "the tool is outside the workspace";
  }
}

function* faultsAlong(cell: Cell, commands: readonly CommandPacket[], geometry) {
  const sweep = new Sweep(cell, geometry);
  let before = null;
  for (const command of commands) {
    geometry.place(command.sent);
    const tool = geometry.tool.elements.slice(12, 15);
    for (const fault of toolFaults(cell, command, tool, before ?? tool)) yield `${fault} at ${command.t} ms`;
    before = tool;
    const fault = sweep.faultAt(command);
    if (fault) yield fault;
  }
}

/** The first breach of clearance, the workspace or the tool's speed. */
export async function geometryFault(cell: Cell, commands: readonly CommandPacket[]) {
  const geometry = await Geometry.of(cell);
  const [first] = faultsAlong(cell, commands, geometry);
  geometry.delete();
  return first;
}
