import type { MainModule, MjModel } from "@mujoco/mujoco";
import type { Shape, Solid } from "../../actors/geometry/model.ts";
import { ids, poseAt, vectorAt } from "./fields.ts";

/** The vertices of a mesh's convex hull, or all of them where MuJoCo built no hull. */
function hullVertices(model: MjModel, mesh: number): number[] {
  const graph: number = model.mesh_graphadr[mesh];
  const vertices: Float32Array = model.mesh_vert;
  // A graph starts with its vertex and face counts, an edge address per vertex, then each vertex's id.
  const count: number = graph < 0 ? 0 : model.mesh_graph[graph];
  const kept: number[] =
    graph < 0
      ? ids(model.mesh_vertnum[mesh])
      : Array.from(model.mesh_graph.subarray(graph + 2 + count, graph + 2 + 2 * count));
  const first: number = model.mesh_vertadr[mesh];
  return kept.flatMap((vertex) => vectorAt(vertices, first + vertex));
}

function shapeOf(mujoco: MainModule, model: MjModel, geom: number, body: string): Shape {
  const size = vectorAt(model.geom_size, geom);
  const types = mujoco.mjtGeom;
  switch (model.geom_type[geom]) {
    case types.mjGEOM_SPHERE.value:
      return { kind: "sphere", radiusM: size[0] };
    case types.mjGEOM_CAPSULE.value:
      return { kind: "capsule", radiusM: size[0], halfLengthM: size[1] };
    case types.mjGEOM_CYLINDER.value:
      return { kind: "cylinder", radiusM: size[0], halfLengthM: size[1] };
    // An ellipsoid is guarded as the box around it.
    case types.mjGEOM_ELLIPSOID.value:
    case types.mjGEOM_BOX.value:
      return { kind: "box", halfSizeM: size };
    case types.mjGEOM_SDF.value:
    case types.mjGEOM_MESH.value:
      return { kind: "hull", vertices: hullVertices(model, model.geom_dataid[geom]) };
    default:
      throw new Error(`${body} has a plane or a height field. Move it to the world body.`);
  }
}

/** By its masks, or by being named in a contact pair. */
export function collides(model: MjModel, geom: number): boolean {
  if (model.geom_contype[geom] || model.geom_conaffinity[geom]) return true;
  return model.pair_geom1.includes(geom) || model.pair_geom2.includes(geom);
}

export function solidsOf(mujoco: MainModule, model: MjModel, body: number, name: string): Solid[] {
  return ids(model.body_geomnum[body], model.body_geomadr[body])
    .filter((geom) => collides(model, geom))
    .map((geom) => ({
      shape: shapeOf(mujoco, model, geom, name),
      pose: poseAt(model.geom_pos, model.geom_quat, geom),
    }));
}
