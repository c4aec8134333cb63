import type { Cell } from "../../actors/cell/cell.ts";
import type { Quaternion, Vec3 } from "../../actors/geometry/model.ts";
import {
  multiplyQuaternions,
  quaternionFromRotationVector,
  rotateVector,
} from "../../actors/geometry/pose.ts";
import { Random } from "../../actors/random.ts";
import { ids, vectorAt } from "../model/fields.ts";
import { mocapOf } from "./mocap.ts";
import type { Physics } from "./physics.ts";
import { scatter } from "./scatter.ts";
import type { SurfaceTruth } from "./simulator.ts";

/** A contact that answers faster than this many steps is not stable. */
const LEAST_STEPS = 4;
/** Of critical damping: a surface that gives back much of what it takes. */
const DAMPING_RATIO = 0.2;
const MOST_SOFTNESS = 0.5;

/** Raises and tilts the cell's surface by the seed, and says where it then lies. */
export function placeSurface(
  physics: Physics,
  { simulation: { surface } }: Cell,
  seed: number,
): SurfaceTruth | null {
  if (!surface) return null;
  const { data } = physics;
  const mocap = mocapOf(physics, surface.body);
  const random = new Random(seed, "surface");
  const tilt = new Float64Array(3);
  scatter(tilt, 0, surface.errorRad, random);
  const [w, x, y, z] = data.mocap_quat.subarray(4 * mocap);
  const turned: Quaternion = multiplyQuaternions([w, x, y, z], quaternionFromRotationVector(tilt));
  data.mocap_quat.set(turned, 4 * mocap);
  const normal: Vec3 = rotateVector(turned, [0, 0, 1]);
  const raisedM = random.uniform(-surface.errorM, surface.errorM);
  for (const axis of ids(3)) data.mocap_pos[3 * mocap + axis] += raisedM * normal[axis];
  return { atM: vectorAt(data.mocap_pos, mocap), normal };
}

/**
 * Gives each point of contact with the surface, or the hole's fixture, the cell's stiffness. MuJoCo's is
 * rate / (softness × mobility), where softness is 1 − solimp and mobility is that of the body that touches.
 */
export function stiffenSurface(physics: Physics, { simulation, robot }: Cell): void {
  const { surface, hole, surfaceStiffnessNPerM } = simulation;
  const met = hole?.fixture ?? surface?.body;
  if (surfaceStiffnessNPerM === undefined || met === undefined) return;
  const { model } = physics;
  const touching: number = hole
    ? physics.idOf("body", hole.part)
    : model.site_bodyid[physics.idOf("site", robot.tool)];
  const perS2 = surfaceStiffnessNPerM * model.body_invweight0[2 * touching];
  const ratePerS2 = Math.min((LEAST_STEPS * physics.stepS) ** -2, MOST_SOFTNESS * perS2);
  const impedance = 1 - ratePerS2 / perS2;
  const body = physics.idOf("body", met);
  for (const geom of ids(model.body_geomnum[body], model.body_geomadr[body])) {
    model.geom_solref.set([-ratePerS2, -2 * DAMPING_RATIO * Math.sqrt(ratePerS2)], 2 * geom);
    model.geom_solimp.set([impedance, impedance], 5 * geom);
    // Or MuJoCo would average these with the other body's.
    model.geom_priority[geom] = 2;
  }
}
