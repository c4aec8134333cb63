import { Box3, BoxGeometry, Group, LineCurve3, Mesh, type Object3D, TubeGeometry, Vector3 } from "three";
import { Kinematics } from "../../../../actors/geometry/kinematics.ts";
import type { RobotModel } from "../../../../actors/geometry/model.ts";
import type { Moment, RunInfo } from "../../protocol.ts";
import type { Materials } from "./materials.ts";
import { meshOf, outlineOf, place } from "./solids.ts";

const ROD_RADIUS_M = 0.007;

/** From a link's origin to each link that it carries, and to the tool. */
function rodsOf({ links, frames, tool }: RobotModel, link: number, { robotBand }: Materials): Mesh[] {
  const carried = [
    ...links.filter(({ parent }) => parent === link),
    ...(frames[tool].link === link ? [frames[tool]] : []),
  ];
  return carried
    .map(({ pose }) => new Vector3(...pose.position))
    .filter((end) => end.length() > ROD_RADIUS_M)
    .map((end) => new Mesh(new TubeGeometry(new LineCurve3(new Vector3(), end), 1, ROD_RADIUS_M), robotBand));
}

function linkOf(model: RobotModel, index: number, materials: Materials): Group {
  const { solids } = model.links[index];
  const material = index % 2 ? materials.robotBand : materials.robot;
  const meshes =
    solids.length > 0 ? solids.map((solid) => meshOf(solid, material)) : rodsOf(model, index, materials);
  const group = new Group();
  group.matrixAutoUpdate = false;
  for (const mesh of meshes) group.add(mesh);
  return group;
}

function workspaceOf({ min, max }: NonNullable<RunInfo["workspace"]>, materials: Materials): Object3D {
  const box = new Box3(new Vector3(...min), new Vector3(...max));
  const { x, y, z } = box.getSize(new Vector3());
  const outline = outlineOf(new BoxGeometry(x, y, z), materials.workspace);
  box.getCenter(outline.position);
  return outline;
}

/** The arm, and what travels with it: its mobile base and its workspace. */
export class Robot {
  readonly root = new Group();
  private readonly body = new Group();
  private readonly links: Group[];
  private readonly kinematics: Kinematics;

  constructor({ model, workspace }: RunInfo, materials: Materials) {
    this.kinematics = new Kinematics(model);
    this.links = model.links.map((_, index) => linkOf(model, index, materials));
    this.root.add(this.body.add(...this.links));
    if (workspace) this.root.add(workspaceOf(workspace, materials));
  }

  pose({ q, basePose }: Moment): void {
    place(this.root, basePose);
    if (q.length > 0) this.kinematics.update(q);
    this.links.forEach((link, index) => {
      const t = this.kinematics.linkTransform(index);
      link.matrix.set(t[0], t[1], t[2], t[9], t[3], t[4], t[5], t[10], t[6], t[7], t[8], t[11], 0, 0, 0, 1);
    });
    this.root.updateMatrixWorld(true);
  }

  toolPoint(): Vector3 {
    return this.root.localToWorld(new Vector3().fromArray(this.kinematics.toolPosition));
  }

  bounds(): Box3 {
    return new Box3().setFromObject(this.body).expandByPoint(this.toolPoint());
  }
}
