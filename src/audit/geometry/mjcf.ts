import type { Cell } from "../../../actors/cell/cell.ts";
import type { ShapeSettings } from "../../../actors/cell/world.ts";
import type { Link, Pose, Shape } from "../../../actors/geometry/model.ts";
import { ORIGIN, placed, seenFrom } from "./poses.ts";
import { toolNames } from "./tools.ts";

// Things are named by their places in the cell, so none of a user's text enters the XML.

export const TOOL_BODY = "tool";
export const bodyId = (index: number): string => `body-${index}`;
export const toolId = (index: number): string => `tool-${index}`;
export const linkSolidId = (link: number, solid: number): string => `solid-${link}-${solid}`;
export const obstacleId = (index: number): string => `obstacle-${index}`;
export const partId = (index: number): string => `part-${index}`;
export const jointId = (link: number): string => `joint-${link}`;

const INERTIAL = '<inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/>';

/** In metres or radians. */
const FARTHEST = 1e9;

/** A NaN, or a number that overflows to one, wrecks this thread's MuJoCo for good once it measures a distance. */
export function tame(value: number): number {
  if (Math.abs(value) <= FARTHEST) return Number(value);
  throw new Error(`it has a position or a size of ${value}`);
}

const listed = (values: readonly number[]): string => values.map(tame).join(" ");
const at = ({ position, quaternion }: Pose): string =>
  `pos="${listed(position)}" quat="${listed(quaternion)}"`;

export function shapeIn(settings: ShapeSettings): Shape {
  if (settings.shape === "plane") return { kind: "plane" };
  if (settings.shape === "sphere") return { kind: "sphere", radiusM: settings.radiusM };
  if (settings.shape === "cylinder")
    return { kind: "cylinder", radiusM: settings.radiusM, halfLengthM: settings.lengthM / 2 };
  return { kind: "box", halfSizeM: [settings.sizeM[0] / 2, settings.sizeM[1] / 2, settings.sizeM[2] / 2] };
}

function formOf(id: string, shape: Shape): string {
  if (shape.kind === "hull") return `type="mesh" mesh="${id}"`;
  if (shape.kind === "plane") return 'type="plane" size="1 1 1"';
  if (shape.kind === "box") return `type="box" size="${listed(shape.halfSizeM)}"`;
  if (shape.kind === "sphere") return `type="sphere" size="${listed([shape.radiusM])}"`;
  const type = shape.kind === "capsule" ? "capsule" : "cylinder";
  return `type="${type}" size="${listed([shape.radiusM, shape.halfLengthM])}"`;
}

const geom = (id: string, shape: Shape, pose: Pose): string =>
  `<geom name="${id}" ${formOf(id, shape)} ${at(pose)}/>`;

function jointOf({ joint }: Link, link: number): string {
  if (!joint) return "";
  const type = joint.kind === "hinge" ? "hinge" : "slide";
  return `<joint name="${jointId(link)}" type="${type}" axis="${listed(joint.axis)}" pos="${listed(joint.anchor)}"/>`;
}

/** The tool, with a body for each part that it may come to hold. */
function toolOf({ model, world }: Cell): string {
  const parts = Object.values(world.parts).map(
    (part, index) =>
      `<body name="${partId(index)}" pos="0 0 1" quat="0 1 0 0">${geom(partId(index), shapeIn(part), ORIGIN)}</body>`,
  );
  return `<body name="${TOOL_BODY}" ${at(model.frames[model.tool].pose)}>${parts.join("")}</body>`;
}

function carriedBy(cell: Cell, parent: number): string {
  const { links, frames, tool } = cell.model;
  const bodies = links.map((link, index) => {
    if (link.parent !== parent) return "";
    const geoms = link.solids.map(({ shape, pose }, solid) => geom(linkSolidId(index, solid), shape, pose));
    return `<body ${at(link.pose)}>${INERTIAL}${jointOf(link, index)}${geoms.join("")}${carriedBy(cell, index)}</body>`;
  });
  const points = toolNames(cell).map((name, index) =>
    frames[name].link === parent ? `<body name="${toolId(index)}" ${at(frames[name].pose)}/>` : "",
  );
  return bodies.join("") + points.join("") + (frames[tool].link === parent ? toolOf(cell) : "");
}

/** All is in the arm's frame, so with a mobile base it is the map that moves. */
function surroundingsOf({ world, base }: Cell): string {
  const obstacles = Object.values(world.obstacles)
    .map((obstacle, index) => geom(obstacleId(index), shapeIn(obstacle), placed(obstacle)))
    .join("");
  if (!base) return obstacles;
  const carried = Object.values(base.body).map((body, index) =>
    geom(bodyId(index), shapeIn(body), seenFrom(placed(base.armAt), placed(body))),
  );
  return `${carried.join("")}<body mocap="true">${obstacles}</body>`;
}

/** The cell's plain model among its obstacles, as MJCF. */
export function mjcfOf(cell: Cell): string {
  const meshes = cell.model.links.flatMap(({ solids }, link) =>
    solids.map(({ shape }, solid) =>
      shape.kind === "hull"
        ? `<mesh name="${linkSolidId(link, solid)}" vertex="${listed(shape.vertices)}"/>`
        : "",
    ),
  );
  const settings = '<size memory="1M"/><option ccd_iterations="200" ccd_tolerance="1e-8"/>';
  const world = `<worldbody>${surroundingsOf(cell)}${carriedBy(cell, -1)}</worldbody>`;
  return `<mujoco>${settings}<asset>${meshes.join("")}</asset>${world}</mujoco>`;
}
