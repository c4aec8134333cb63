import type { CellSettings } from "../../../actors/cell/cell.ts";
import { resolveWorld } from "../../../actors/cell/resolve-world.ts";
import type { SkillSettings } from "../../../actors/cell/skill.ts";
import type { Vec3 } from "../../../actors/geometry/model.ts";
import { checkName, type Path, type Problems } from "../problem.ts";
import type { SkillScope } from "./scope.ts";

/** What a move can go to without the cell defining it. */
export const BUILT_IN_PLACES = ["offer", "tool", "home", "rest"];

const AXES = ["x", "y", "z"];

export function placesOf({ world }: CellSettings): string[] {
  return [...Object.keys(world.frames), ...Object.keys(world.parts)];
}

function emptyAxis(min: Vec3, max: Vec3): number {
  return min.findIndex((value, axis) => value >= max[axis]);
}

function* checkBox(path: Path, box: SkillSettings["workspace"]): Problems {
  const axis = box ? emptyAxis(box.minM, box.maxM) : -1;
  if (!box || axis < 0) return;
  const cause = `along ${AXES[axis]}, minM is ${box.minM[axis]} and maxM is ${box.maxM[axis]}`;
  yield { path: [...path, "minM", axis], message: `${cause}. Make minM the smaller.` };
}

function* checkPlaceNames({ world }: CellSettings): Problems {
  for (const kind of ["frames", "parts"] as const) {
    for (const name of Object.keys(world[kind])) {
      const path = ["world", kind, name];
      if (BUILT_IN_PLACES.includes(name)) {
        yield { path, message: `"${name}" has its own meaning in a move. Choose another name.` };
      } else if (kind === "parts" && Object.hasOwn(world.frames, name)) {
        yield { path, message: `"${name}" is also the name of a frame. Rename one of them.` };
      }
    }
  }
}

export function* checkAngles(path: Path, { rpyRad }: { rpyRad: Vec3 }): Problems {
  // Leaves room for a full turn that was rounded up.
  const angle = rpyRad.find((value) => Math.abs(value) > 6.3);
  if (angle === undefined) return;
  const radians = ((angle * Math.PI) / 180).toFixed(4);
  yield {
    path: [...path, "rpyRad"],
    message: `${angle} rad is more than a full turn. Is it in degrees? Write ${radians}.`,
  };
}

export function* checkWorld(cell: CellSettings): Problems {
  const { workspace, obstacles, frames, parts } = cell.world;
  yield* checkBox(["world", "workspace"], workspace);
  yield* checkPlaceNames(cell);
  yield* checkName(["simulation", "hole", "part"], cell.simulation.hole?.part, "part", Object.keys(parts));
  yield* checkPlug(cell.simulation);
  for (const [name, obstacle] of Object.entries(obstacles))
    yield* checkAngles(["world", "obstacles", name], obstacle);
  for (const [name, frame] of Object.entries(frames)) yield* checkAngles(["world", "frames", name], frame);
  for (const [name, { grasp }] of Object.entries(parts))
    yield* checkAngles(["world", "parts", name, "grasp"], grasp);
}

function* checkPlug({ hole, holeBlockedShare, holeMissingShare }: CellSettings["simulation"]): Problems {
  const share = holeBlockedShare + holeMissingShare;
  const path = ["simulation", holeBlockedShare > 0 ? "holeBlockedShare" : "holeMissingShare"];
  if (share > 0 && !hole?.plug)
    yield { path, message: "there is nothing to fill the hole with. Name a body in simulation.hole.plug." };
  if (share > 1) yield { path, message: "with holeMissingShare it comes to more than 1. Lower either." };
}

function* checkSkillWorkspace({ cell, path, skill }: SkillScope): Problems {
  const boxes = [cell.world.workspace, skill.workspace];
  yield* checkBox([...path, "workspace"], skill.workspace);
  if (!boxes.every((box) => box && emptyAxis(box.minM, box.maxM) < 0)) return;
  const overlap = resolveWorld(cell, skill.workspace).workspace;
  const axis = overlap ? emptyAxis(overlap.min, overlap.max) : -1;
  if (axis < 0) return;
  yield {
    path: [...path, "workspace"],
    message: `it lies outside world.workspace along ${AXES[axis]}. Make the two overlap.`,
  };
}

export function* checkSkillWorld(scope: SkillScope): Problems {
  const { cell, path, skill } = scope;
  yield* checkSkillWorkspace(scope);
  yield* checkName([...path, "part"], skill.part, "part", Object.keys(cell.world.parts));
  yield* checkName([...path, "target", "frame"], skill.target?.frame, "frame or part", placesOf(cell));
}
