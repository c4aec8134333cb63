import {
  BufferGeometry,
  DirectionalLight,
  Group,
  HemisphereLight,
  LineSegments,
  Mesh,
  PlaneGeometry,
  type Sphere,
  Vector3,
} from "three";
import type { Moment, SceneSolid } from "../../protocol.ts";
import type { Materials } from "./materials.ts";
import { meshOf, outlineOf, place } from "./solids.ts";

const GRID_M = 0.1;
const FLOOR_M = 6;
const TOWARDS_SUN = new Vector3(0.55, -0.3, 1).normalize();

function solidOf(solid: SceneSolid, materials: Materials): Mesh {
  const isKeepOut = solid.role === "keepOut";
  const mesh = meshOf(solid, materials[solid.shape.kind === "plane" && !isKeepOut ? "plane" : solid.role]);
  mesh.receiveShadow = mesh.castShadow;
  return mesh.add(outlineOf(mesh.geometry, isKeepOut ? materials.keepOutEdge : materials.edge));
}

/** Whether the floor's grid already shows it. */
function isFloor({ shape, pose: { position, quaternion }, role }: SceneSolid): boolean {
  return (
    shape.kind === "plane" &&
    role === "obstacle" &&
    Math.abs(position[2]) < 0.02 &&
    !quaternion[1] &&
    !quaternion[2]
  );
}

/** Square by square, because some renderers lose a long line that passes behind the camera. */
function gridGeometry(): BufferGeometry {
  const marks = Array.from({ length: FLOOR_M / GRID_M }, (_, i) => i * GRID_M - FLOOR_M / 2);
  const sides = (x: number, y: number): Vector3[] =>
    [
      [x + GRID_M, y],
      [x, y],
      [x, y],
      [x, y + GRID_M],
    ].map(([east, north]) => new Vector3(east, north, 0));
  return new BufferGeometry().setFromPoints(marks.flatMap((x) => marks.flatMap((y) => sides(x, y))));
}

function floorOf({ grid, shadow }: Materials): Group {
  const lines = new LineSegments(gridGeometry(), grid);
  const shadows = new Mesh(new PlaneGeometry(FLOOR_M, FLOOR_M), shadow);
  shadows.receiveShadow = true;
  return new Group().add(lines, shadows);
}

/** The floor, the light, and the cell's obstacles, keep-outs and parts. */
export class Surroundings {
  readonly root = new Group();
  private readonly solids: { readonly solid: SceneSolid; readonly mesh: Mesh }[];
  private readonly floor: Group;
  private readonly sun = new DirectionalLight("white", 1.7);

  constructor(scene: readonly SceneSolid[], materials: Materials) {
    const sky = new HemisphereLight("white", "#8d939c", 1.9);
    sky.position.set(0, 0, 1);
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.set(1024, 1024);
    this.sun.shadow.radius = 3;
    this.sun.shadow.normalBias = 0.004;
    this.floor = floorOf(materials);
    this.solids = scene
      .filter((solid) => !isFloor(solid))
      .map((solid) => ({ solid, mesh: solidOf(solid, materials) }));
    this.root.add(sky, this.sun, this.sun.target, this.floor, ...this.solids.map(({ mesh }) => mesh));
  }

  pose({ parts }: Moment): void {
    for (const { solid, mesh } of this.solids) {
      if (solid.role !== "part") continue;
      // A part has no place until it has been seen.
      mesh.visible = Object.hasOwn(parts, solid.name);
      if (mesh.visible) place(mesh, parts[solid.name]);
    }
  }

  /** Brings the light, and the floor by whole squares, to where the robot is. */
  centreOn({ center, radius }: Sphere): void {
    const reach = 2 * radius;
    const { sun } = this;
    sun.target.position.copy(center);
    sun.position.copy(center).addScaledVector(TOWARDS_SUN, reach);
    Object.assign(sun.shadow.camera, {
      left: -reach,
      right: reach,
      top: reach,
      bottom: -reach,
      near: 0,
      far: 3 * reach,
    });
    sun.shadow.camera.updateProjectionMatrix();
    this.floor.position.copy(center).setZ(0).divideScalar(GRID_M).round().multiplyScalar(GRID_M);
  }
}
