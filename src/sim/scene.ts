import { resolve } from "node:path";
import type { MainModule, MjModel } from "@mujoco/mujoco";
import type { Cell } from "../../actors/cell/cell.ts";
import { resolveWorld } from "../../actors/cell/resolve-world.ts";
import type { Obstacle, Shape } from "../../actors/geometry/model.ts";
import { compileFiles, compileModel, readModelFiles } from "../model/compile.ts";

function sizeOf(shape: Shape): readonly number[] {
  if (shape.kind === "box") return shape.halfSizeM;
  if ("halfLengthM" in shape) return [shape.radiusM, shape.halfLengthM];
  // A plane collides without bounds, whatever its size.
  return shape.kind === "sphere" ? [shape.radiusM] : [1, 1, 1];
}

function geomOf({ shape, pose }: Obstacle): string {
  const place = `pos="${pose.position.join(" ")}" quat="${pose.quaternion.join(" ")}"`;
  return `<geom type="${shape.kind}" size="${sizeOf(shape).join(" ")}" ${place}/>`;
}

/** The cell's scene, or else its robot among its solid obstacles. The caller must `delete()` the model. */
export async function compileScene(mujoco: MainModule, cell: Cell): Promise<MjModel> {
  if (cell.simulation.scene) return compileModel(resolve(cell.folder, cell.simulation.scene));
  const robot = resolve(cell.folder, cell.robot.model);
  const files = await readModelFiles(robot);
  const solid = resolveWorld(cell).obstacles.filter(({ keepOut }) => !keepOut);
  const scenery = `<worldbody>${solid.map(geomOf).join("")}</worldbody>`;
  const xml = new TextDecoder().decode(files.get(robot)).replace(/<\/mujoco\s*>/, `${scenery}$&`);
  return compileFiles(mujoco, robot, files.set(robot, new TextEncoder().encode(xml)));
}
