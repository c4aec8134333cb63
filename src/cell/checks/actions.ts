import type { ActionContract, Scaling } from "../../../actors/cell/actions.ts";
import type { CellSettings } from "../../../actors/cell/cell.ts";
import { UNITS } from "../../../actors/contract/channel.ts";
import { type Body, Layout, POSITION_AXES } from "../../../actors/contract/layout.ts";
import {
  DEMANDS,
  demandNamed,
  IGNORED,
  jointNamed,
  jointsOfKind,
  namesOf,
  TOOL,
} from "../../../actors/contract/names.ts";
import { presetOf } from "../../../actors/contract/presets.ts";
import { ROTATION_FORMS, ROTATIONS } from "../../../actors/contract/rotation.ts";
import { checkName, choiceAmong, counted, listed, type Path, type Problems, quoted } from "../problem.ts";
import { checkDemandsOn, checkDemandTerms } from "./demands.ts";
import { cardsOf, skillsOf } from "./scope.ts";

/** A contract, with the place where it is written. */
interface Declared extends Body {
  readonly path: Path;
  readonly contract: ActionContract;
}

const POSE_KEYS = ["position", "rotation"];
const DEMAND_KEYS = ["force", "torque", "stiffness"];

function* checkPresetFits({ robot, path, contract }: Declared): Problems {
  const { order, actions } = presetOf(contract);
  if (actions.names && String(actions.names) === String(contract.names)) {
    const lacking = actions.names.filter((name) => !jointNamed(robot, contract, name));
    const fix = "Give each its `joint` under `dimensions`, or list the robot's joints in `names`.";
    if (lacking.length > 0)
      yield { path: [...path, "preset"], message: `the robot has no joint for ${listed(lacking)}. ${fix}` };
  }
  if (!order || contract.names) return;
  const grippers = order.replaceAll("j", "").length;
  const [arm, has] = [jointsOfKind(robot, "arm").length, jointsOfKind(robot, "grippers").length];
  if (arm === order.length - grippers && has === grippers) return;
  const needs = `${counted(order.length - grippers, "arm joint")} and ${counted(grippers, "gripper")}`;
  const cause = `${contract.preset} drives ${needs}, and the robot has ${arm} and ${has}`;
  yield {
    path: [...path, "preset"],
    message: `${cause}. List the joints in \`names\`, with _ for any that it lacks.`,
  };
}

function* checkNames({ robot, model, path, contract }: Declared): Problems {
  const joints = Object.keys(robot.joints);
  const frames = contract.space === "cartesian" ? [TOOL, ...Object.keys(model.frames)] : [];
  for (const [index, name] of namesOf(robot, contract).entries()) {
    if (name === IGNORED || frames.includes(name) || jointNamed(robot, contract, name)) continue;
    if (demandNamed(contract, name)) continue;
    if (DEMANDS.some((demand) => demand === name)) {
      const message = `the actions declare no ${name}. Add the key \`${name}\`, with its axes and bounds.`;
      yield { path: [...path, "names", index], message };
      continue;
    }
    const declared = contract.dimensions[name]?.joint;
    if (declared !== undefined) {
      yield* checkName([...path, "dimensions", name, "joint"], declared, "joint", joints);
      continue;
    }
    const cause = `the robot has no joint ${frames.length > 0 ? "or frame " : ""}${quoted(name)}`;
    const fix = `${choiceAmong(name, [...joints, ...frames])} To keep the name, give its \`joint\` under \`dimensions\`.`;
    yield { path: [...path, "names", index], message: `${cause}. ${fix}` };
  }
}

function* checkScaling(path: Path, { range, clip }: Scaling): Problems {
  if (range && range[0] === range[1]) {
    yield { path: [...path, "range"], message: `both ends are ${range[0]}. Give two different numbers.` };
  }
  if (clip && clip[0] >= clip[1]) {
    yield {
      path: [...path, "clip"],
      message: `${clip[0]} is not below ${clip[1]}. Give the least, then the most.`,
    };
  }
}

function* checkColumns(
  { robot, path, contract }: Declared,
  { joints, poses, columns, width }: Layout,
): Problems {
  const names = contract.names ? [...path, "names"] : path;
  const driven = [...joints.map(({ joint }) => joint), ...poses.flatMap(({ tool }) => tool.joints)];
  const twice = driven.find((joint, at) => driven.indexOf(joint) < at);
  if (twice !== undefined) {
    yield {
      path: names,
      message: `two names drive the joint ${quoted(Object.keys(robot.joints)[twice])}. Keep one of them.`,
    };
  }
  if (driven.length === 0) yield { path: names, message: "no name drives a joint. List the policy's names." };
  else if (contract.space === "cartesian" && poses.length === 0) {
    yield { path: names, message: "a Cartesian action needs a frame to move. Add `tool` to the names." };
  }
  if (width < columns.length) {
    yield {
      path: [...path, "width"],
      message: `the names take ${columns.length} numbers. Make it at least that, or remove it.`,
    };
  }
}

function* checkPoseTerms({ path, contract }: Declared): Problems {
  const { space, anchor, frame, rotation, range } = contract;
  if (space === "joint") {
    if (frame === "base" && rotation === "rotvec") return;
    const key = frame === "tool" ? "frame" : "rotation";
    yield { path: [...path, key], message: "joint actions have none. Set `space: cartesian`, or remove it." };
    return;
  }
  if (anchor === "absolute" && frame === "tool") {
    yield {
      path: [...path, "frame"],
      message: "an absolute pose is in the base frame. Set a relative `anchor`, or remove it.",
    };
  }
  if (anchor === "velocity" && !ROTATIONS[rotation].isAngles && rotation !== "none") {
    yield {
      path: [...path, "rotation"],
      message: `${rotation} cannot hold a velocity. Use rotvec, rpy or none.`,
    };
  }
  if (range)
    yield {
      path: [...path, "range"],
      message: "a pose has no limits to map a range to. Use `scale` and `offset`.",
    };
}

function* checkUnit(path: Path, { unit }: Scaling, quantities: readonly string[]): Problems {
  if (!unit || quantities.length === 0 || quantities.includes(UNITS[unit].quantity)) return;
  const fix = UNITS[unit].quantity === "angle" ? "m or mm" : "rad or deg";
  yield { path: [...path, "unit"], message: `${unit} measures nothing here. Use ${fix}.` };
}

function* checkDimension({ path, contract }: Declared, layout: Layout, name: string): Problems {
  const here = [...path, "dimensions", name];
  const scaling = contract.dimensions[name];
  const slot = layout.jointSlot(name);
  const axes = [...POSITION_AXES, ...ROTATION_FORMS.flatMap((form) => ROTATIONS[form].axes)];
  const ofDemand = [...DEMAND_KEYS, ...layout.demands.map(({ channel }) => channel.name)];
  const known = [...layout.columns, ...POSE_KEYS, ...axes, ...DEMAND_KEYS];
  const hasOtherName = slot && slot.column >= 0 && slot.channel.name !== name;
  if (hasOtherName || !(slot || known.includes(name))) {
    const fix = hasOtherName ? `Did you mean ${quoted(slot.channel.name)}?` : choiceAmong(name, known);
    yield { path: here, inKey: true, message: `the actions have no dimension ${quoted(name)}. ${fix}` };
    return;
  }
  const isLength = name === "position" || POSITION_AXES.includes(name.slice(name.lastIndexOf(".") + 1));
  yield* checkScaling(here, scaling);
  if (scaling.unit && !slot && ofDemand.includes(name))
    yield { path: [...here, "unit"], message: `${scaling.unit} measures nothing here. Use \`scale\`.` };
  else yield* checkUnit(here, scaling, [slot?.channel.quantity ?? (isLength ? "length" : "angle")]);
  for (const key of ["threshold", "range", "anchor", "joint"] as const) {
    if (scaling[key] === undefined || (key === "threshold" ? slot?.isGripper : slot)) continue;
    yield {
      path: [...here, key],
      message: `only a ${key === "threshold" ? "gripper" : "joint"} can have its own. Remove it.`,
    };
  }
}

function* checkGrippers({ path, contract }: Declared, { joints }: Layout): Problems {
  for (const { channel } of joints.filter(({ isGripper }) => isGripper)) {
    const threshold = contract.dimensions[channel.name]?.threshold ?? contract.gripper?.threshold;
    if (threshold === undefined || channel.anchor === "absolute") continue;
    yield {
      path,
      message: `${channel.name} has a threshold, so its anchor must be absolute. Remove one of them.`,
    };
  }
  const quantities = joints.filter(({ isGripper }) => isGripper).map(({ channel }) => channel.quantity);
  yield* checkScaling([...path, "gripper"], contract.gripper ?? {});
  yield* checkUnit([...path, "gripper"], contract.gripper ?? {}, quantities);
}

function checkContract(declared: Declared): Problems {
  const { path, contract } = declared;
  const misfits = [...checkPresetFits(declared)];
  const unknown = misfits.length > 0 ? misfits : [...checkNames(declared)];
  if (unknown.length > 0) return unknown;
  const layout = new Layout(declared, contract);
  const channels = [
    ...layout.joints.map(({ channel }) => channel),
    ...layout.poses.flatMap((slot) => slot.channels),
  ];
  return [
    ...checkColumns(declared, layout),
    ...checkPoseTerms(declared),
    ...checkDemandTerms(path, contract),
    ...checkScaling(path, contract),
    ...checkUnit(
      path,
      contract,
      channels.map(({ quantity }) => quantity),
    ),
    ...checkGrippers(declared, layout),
    ...Object.keys(contract.dimensions).flatMap((name) => [...checkDimension(declared, layout, name)]),
  ];
}

/** Every contract of the cell, where it is written. */
export function* checkActions(cell: CellSettings, model: Body["model"]): Problems {
  const places = [
    { path: [], contract: cell.actions },
    ...skillsOf(cell).map(({ path, skill }) => ({ path, contract: skill.actions })),
    ...cardsOf(cell).map(({ path, card }) => ({ path, contract: card.actions })),
  ];
  for (const { path, contract } of places) {
    if (contract) yield* checkContract({ robot: cell.robot, model, path: [...path, "actions"], contract });
  }
  for (const scope of cardsOf(cell)) yield* checkDemandsOn(scope);
}
