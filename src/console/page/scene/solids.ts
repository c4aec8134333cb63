import {
  BoxGeometry,
  type BufferGeometry,
  CapsuleGeometry,
  CircleGeometry,
  CylinderGeometry,
  EdgesGeometry,
  LineSegments,
  type Material,
  Mesh,
  type Object3D,
  SphereGeometry,
  Vector3,
} from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";
import type { Pose, Shape, Solid } from "../../../../actors/geometry/model.ts";

const SIDES = 28;
/** A plane has no edge, but its picture must. */
const PLANE_RADIUS_M = 1;
/** Flatter creases than this are the facets of a curve. */
const CREASE_DEGREES = 30;

function hullOf(vertices: readonly number[]): BufferGeometry {
  return new ConvexGeometry(
    Array.from({ length: vertices.length / 3 }, (_, i) => new Vector3().fromArray(vertices, 3 * i)),
  );
}

function geometryOf(shape: Shape): BufferGeometry {
  switch (shape.kind) {
    case "sphere":
      return new SphereGeometry(shape.radiusM, SIDES, SIDES / 2);
    case "capsule":
      return new CapsuleGeometry(shape.radiusM, 2 * shape.halfLengthM, 8, SIDES).rotateX(Math.PI / 2);
    case "cylinder":
      return new CylinderGeometry(shape.radiusM, shape.radiusM, 2 * shape.halfLengthM, SIDES).rotateX(
        Math.PI / 2,
      );
    case "box":
      return new BoxGeometry(...shape.halfSizeM.map((half) => 2 * half));
    case "hull":
      return hullOf(shape.vertices);
    case "plane":
      return new CircleGeometry(PLANE_RADIUS_M, 2 * SIDES);
  }
}

export function place(object: Object3D, { position, quaternion: [w, x, y, z] }: Pose): void {
  object.position.set(...position);
  object.quaternion.set(x, y, z, w).normalize();
}

export function meshOf({ shape, pose }: Solid, material: Material): Mesh {
  const mesh = new Mesh(geometryOf(shape), material);
  mesh.castShadow = shape.kind !== "plane" && !material.transparent;
  place(mesh, pose);
  return mesh;
}

export function outlineOf(geometry: BufferGeometry, material: Material): LineSegments {
  return new LineSegments(new EdgesGeometry(geometry, CREASE_DEGREES), material).computeLineDistances();
}
