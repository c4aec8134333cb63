import type { Cell } from "../../../actors/cell/cell.ts";
import type { Pose } from "../../../actors/geometry/model.ts";
import { type Leverage, leverageOf, type Mounted, reachOf } from "./levers.ts";
import { bodyId, linkSolidId, obstacleId, partId, shapeIn } from "./mjcf.ts";
import type { Scene } from "./scene.ts";
import { toolNames } from "./tools.ts";

/** A distance that must be kept. */
export interface Gap extends Leverage {
  readonly kind: "obstacle" | "keepOut" | "self" | "workspace";
  readonly mover: string;
  readonly other: string;
  readonly clearanceM: number;
  /** It changes when a mobile base moves. */
  readonly inMap?: boolean;
  measure(q: readonly number[]): number;
}

interface Piece extends Mounted {
  readonly name: string;
  readonly geom: number;
}

const BASE: Mounted = { link: -1, reachM: 0 };

function piecesOf({ model }: Cell, scene: Scene): Piece[] {
  return model.links.flatMap(({ name, solids }, link) =>
    solids.map((solid, index) => ({
      name,
      link,
      reachM: reachOf(solid),
      geom: scene.geom(linkSolidId(link, index)),
    })),
  );
}

function gapOf(cell: Cell, scene: Scene, kind: Gap["kind"], mover: Piece, other: Piece): Gap {
  const { joints, levers } = leverageOf(cell, mover, other);
  const clearanceM = kind === "self" ? cell.world.selfClearanceM : cell.world.clearanceM;
  const measure = (q: readonly number[]): number => scene.distanceM(q, mover.geom, other.geom);
  return { joints, levers, kind, mover: mover.name, other: other.name, clearanceM, measure };
}

function obstacleGaps(cell: Cell, scene: Scene, piece: Piece): Gap[] {
  const gapsTo = (obstacles: Cell["world"]["obstacles"], idOf: typeof obstacleId): Gap[] =>
    Object.entries(obstacles).map(([name, { keepOut }], index) => {
      const obstacle = { ...BASE, name, geom: scene.geom(idOf(index)) };
      return gapOf(cell, scene, keepOut ? "keepOut" : "obstacle", piece, obstacle);
    });
  const around = gapsTo(cell.world.obstacles, obstacleId);
  if (!cell.base) return around;
  return [...gapsTo(cell.base.body, bodyId), ...around.map((gap) => ({ ...gap, inMap: true }))];
}

/** Fingers are there to touch each other and what they hold. */
function spansArm({ limits }: Cell, { joints }: Gap): boolean {
  return joints.some(({ source }) => !limits.isGripper[source]);
}

/** Each link against the obstacles, and against the links that it is not meant to touch. */
export function ownGaps(cell: Cell, scene: Scene): Gap[] {
  const pieces = piecesOf(cell, scene);
  const isKeptApart = (gap: Gap): boolean =>
    gap.joints.length > 1 &&
    spansArm(cell, gap) &&
    !cell.model.excludedPairs.some((names) => names.includes(gap.mover) && names.includes(gap.other));
  return pieces.flatMap((piece) => [
    ...obstacleGaps(cell, scene, piece).filter(({ joints }) => joints.length > 0),
    ...pieces
      .filter(({ link }) => link < piece.link)
      .map((other) => gapOf(cell, scene, "self", piece, other))
      .filter(isKeptApart),
  ]);
}

/** Puts the part in the gripper, at a pose in the tool's frame, and gives its gaps. */
export function heldGaps(cell: Cell, scene: Scene, name: string, pose: Pose): Gap[] {
  const { parts } = cell.world;
  const id = partId(Object.keys(parts).indexOf(name));
  const tool = toolOf(cell);
  const reachM = tool.reachM + reachOf({ shape: shapeIn(parts[name]), pose });
  const part = { name, link: tool.link, reachM, geom: scene.geom(id) };
  scene.hold(id, pose);
  const toLinks = piecesOf(cell, scene).map((other) => gapOf(cell, scene, "self", part, other));
  return [...obstacleGaps(cell, scene, part), ...toLinks.filter((gap) => spansArm(cell, gap))];
}

export function toolLeverage(cell: Cell, tool: string): Leverage {
  return leverageOf(cell, toolOf(cell, tool), BASE);
}

function toolOf({ model }: Cell, tool = model.tool): Mounted {
  const { link, pose } = model.frames[tool];
  return { link, reachM: Math.hypot(...pose.position) };
}

/** Each tool point against each face of the space that the boxes share. */
export function workspaceGaps(cell: Cell, scene: Scene, given: readonly Cell["world"]["workspace"][]): Gap[] {
  const boxes = given.filter((box) => box !== undefined);
  const face = (tool: string, axis: number, side: "min" | "max"): Gap => {
    const { joints, levers } = toolLeverage(cell, tool);
    const inward = side === "min" ? 1 : -1;
    const edgeM = Math.max(...boxes.map((box) => inward * box[`${side}M`][axis]));
    const measure = (q: readonly number[]): number => inward * scene.toolPoint(q, tool)[axis] - edgeM;
    const other = `the workspace's ${side} ${"xyz"[axis]}`;
    return { joints, levers, kind: "workspace", mover: tool, other, clearanceM: 0, measure };
  };
  const faces = (tool: string): Gap[] =>
    [0, 1, 2].flatMap((axis) => [face(tool, axis, "min"), face(tool, axis, "max")]);
  return boxes.length === 0 ? [] : toolNames(cell).flatMap(faces);
}
