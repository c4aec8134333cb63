import { resolve } from "node:path";
import type { MainModule, MjModel } from "@mujoco/mujoco";
import type { Cell } from "../../actors/cell/cell.ts";
import { resolveWorld } from "../../actors/cell/resolve-world.ts";
import type { Obstacle, Shape } from "../../actors/geometry/model.ts";
import { compileSource, readModelSource } from "../model/compile.ts";
import { ids, namesOf } from "../model/fields.ts";
import { extended, type ModelSource } from "../model/source.ts";
import { element } from "../model/xml.ts";
import { spareServos } from "./actuators.ts";

function sizeOf(shape: Shape): readonly number[] {
  if (shape.kind === "box") return shape.halfSizeM;
  if ("halfLengthM" in shape) return [shape.radiusM, shape.halfLengthM];
  // A plane collides without bounds, whatever its size.
  return shape.kind === "sphere" ? [shape.radiusM] : [1, 1, 1];
}

/** The masks are spelled out, since a model's defaults may turn collisions off. */
function geomOf({ shape, pose }: Obstacle): string {
  const place = { pos: pose.position, quat: pose.quaternion };
  return element("geom", {
    type: shape.kind,
    size: sizeOf(shape),
    ...place,
    contype: 0xffff,
    conaffinity: 1,
  });
}

function solidsOf(cell: Cell, obstacles: Cell["world"]["obstacles"]): Obstacle[] {
  return resolveWorld({ ...cell, world: { ...cell.world, obstacles } }).obstacles.filter(
    ({ keepOut }) => !keepOut,
  );
}

/** Convex hulls overlap where the real links do not, and would jam the arm. They still meet all else. */
function letLinksOverlap(mujoco: MainModule, model: MjModel, cell: Cell): void {
  const links = new Set(cell.model.links.map(({ name }) => name));
  for (const [body, name] of namesOf(mujoco, model, "body").entries()) {
    if (!links.has(name)) continue;
    model.body_conaffinity[body] |= model.body_contype[body];
    model.body_contype[body] = 0;
    for (const geom of ids(model.body_geomnum[body], model.body_geomadr[body])) {
      model.geom_conaffinity[geom] |= model.geom_contype[geom];
      model.geom_contype[geom] = 0;
    }
  }
}

/** All that the simulator needs from the cell's files. */
export function readScene(cell: Cell): Promise<ModelSource> {
  return readModelSource(resolve(cell.folder, cell.simulation.scene ?? cell.robot.model));
}

/** The cell's scene, or else its robot among its solid obstacles. The caller must `delete()` the model. */
export async function compileScene(mujoco: MainModule, cell: Cell, given?: ModelSource): Promise<MjModel> {
  const { scene, obstacles = {} } = cell.simulation;
  const described = given ?? (await readScene(cell));
  const source = extended(described, spareServos(cell.limits.joints));
  const solid = [...(scene ? [] : solidsOf(cell, cell.world.obstacles)), ...solidsOf(cell, obstacles)];
  const model = compileSource(mujoco, extended(source, element("worldbody", {}, ...solid.map(geomOf))));
  if (!scene) letLinksOverlap(mujoco, model, cell);
  return model;
}
