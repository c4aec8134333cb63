import { WRENCH_AXES } from "../cell/actions.ts";
import type { Cell } from "../cell/cell.ts";
import type { Card } from "../cell/resolve-skill.ts";
import { poseOf } from "../cell/resolve-world.ts";
import type { Pose } from "../geometry/model.ts";
import { Placement } from "../geometry/placement.ts";
import { composePoses, IDENTITY_POSE, poseError, shifted } from "../geometry/pose.ts";
import type { Channel } from "./channel.ts";
import { type JointSlot, type Layout, ToolFrame } from "./layout.ts";
import { IGNORED, jointsOfKind, TOOL, WRENCH } from "./names.ts";
import { presetOf } from "./presets.ts";
import { onSideOf, ROTATION_FORMS, ROTATIONS, type RotationForm } from "./rotation.ts";

export const GOAL = "goal";
export const GROUPS = ["joints", "arm", "grippers", "fingers"];
export const ASPECTS = ["position", "fromTool", ...ROTATION_FORMS.filter((form) => form !== "none")];
export const WRENCH_PARTS = [WRENCH, ...WRENCH_AXES.map((axis) => `${WRENCH}.${axis}`)];
export const ZEROS = /^zeros\.([1-9]\d{0,2})$/;

interface Seen {
  readonly q: readonly number[];
  readonly tool: Pose;
  readonly parts: Readonly<Record<string, Pose>>;
  readonly basePose: readonly number[] | null;
  readonly wrench: readonly number[] | null;
}

/** A run of numbers in a state. */
export interface StatePart {
  readonly names: readonly string[];
  read(seen: Seen): number[];
}

export function declaredVectors(
  { observation }: Pick<Cell, "observation">,
  { actions }: Card,
): Readonly<Record<string, readonly string[]>> {
  return observation.vectors ?? presetOf(actions).vectors ?? { state: ["joints"] };
}

export function observesWrench(cell: Pick<Cell, "observation">, card: Card): boolean {
  return Object.values(declaredVectors(cell, card)).some((parts) =>
    parts.some((part) => WRENCH_PARTS.includes(part)),
  );
}

/** `peg.position` as `peg` and `position`. */
export function splitPart(part: string): [subject: string, aspect: string] {
  const dot = part.lastIndexOf(".");
  return dot < 0 ? [part, ""] : [part.slice(0, dot), part.slice(dot + 1)];
}

function converted(channels: readonly Channel[], measure: (seen: Seen) => readonly number[]): StatePart {
  return {
    names: channels.map(({ name }) => name),
    read: (seen) => measure(seen).map((value, index) => channels[index].observe(value)),
  };
}

function jointsPart(slots: readonly JointSlot[]): StatePart {
  const channels = slots.map(({ channel }) => channel);
  return converted(channels, ({ q }) => slots.map(({ joint }) => q[joint]));
}

function groupPart(group: string, { robot }: Cell, layout: Layout): StatePart {
  const slotsOf = (names: string[]): JointSlot[] => names.flatMap((name) => layout.jointSlot(name) ?? []);
  const all = layout.contract.space === "joint" ? layout.joints : slotsOf(Object.keys(robot.joints));
  if (group === "joints") return jointsPart(all);
  if (group === "arm") return jointsPart(all.filter(({ isGripper }) => !isGripper));
  const grippers = slotsOf(jointsOfKind(robot, "grippers")).sort((a, b) => a.column - b.column);
  if (group === "grippers") return jointsPart(grippers);
  return {
    names: grippers.flatMap(({ channel }) => [`${channel.name}.left`, `${channel.name}.right`]),
    read: ({ q }) => grippers.flatMap(({ joint }) => [q[joint], -q[joint]]),
  };
}

/** How to find a thing's pose. A frame of the robot's has a `home`, which keeps its rotation from flipping sign. */
function locate(subject: string, cell: Cell, { goal }: Card): { find(seen: Seen): Pose; home?: Pose } {
  const { frames, parts } = cell.world;
  const fixedAt =
    (inMap: Pose) =>
    (seen: Seen): Pose =>
      Placement.of(cell, seen.basePose).toArm(inMap);
  if (subject === GOAL && goal) return { find: fixedAt(shifted(poseOf(frames[goal.frame]), goal.offsetM)) };
  if (Object.hasOwn(frames, subject)) return { find: fixedAt(poseOf(frames[subject])) };
  if (Object.hasOwn(parts, subject)) {
    return {
      find(seen) {
        if (!seen.parts[subject])
          throw new Error(`its state needs the part "${subject}", which is not in sight`);
        return seen.parts[subject];
      },
    };
  }
  // A card that only asks for an offer need have no goal.
  const tool = new ToolFrame(cell, subject === GOAL ? TOOL : subject);
  return { find: ({ q }) => tool.poseAt(q), home: tool.home };
}

function posePart(part: string, cell: Cell, card: Card, layout: Layout): StatePart {
  const [subject, aspect] = splitPart(part);
  const { find, home } = locate(subject, cell, card);
  if (aspect === "position")
    return converted(layout.positionChannels(subject), (seen) => find(seen).position);
  if (aspect !== "fromTool") {
    const form = aspect as RotationForm;
    const turn = (seen: Seen): number[] =>
      ROTATIONS[form].write(onSideOf(find(seen).quaternion, home?.quaternion));
    return converted(layout.rotationChannels(subject, form), turn);
  }
  const channels = [...layout.positionChannels(part), ...layout.rotationChannels(part, "rotvec")];
  const error = new Float64Array(6);
  return {
    names: channels.map(({ name }) => name),
    read(seen) {
      poseError(seen.tool, find(seen), error);
      return channels.map((channel, axis) => channel.observe(error[axis]) - channel.observe(0));
    },
  };
}

/** What the tool exerts, as an action would ask for it: the opposite of what the sensor reads. */
function exerted({ wrench, tool }: Seen, inBase: boolean): number[] {
  if (!wrench) throw new Error("its state needs the wrench, and there is no fresh one");
  const turn = { ...IDENTITY_POSE, quaternion: inBase ? tool.quaternion : IDENTITY_POSE.quaternion };
  return [0, 3].flatMap(
    (at) =>
      composePoses(turn, { ...IDENTITY_POSE, position: [-wrench[at], -wrench[at + 1], -wrench[at + 2]] })
        .position,
  );
}

function wrenchPart(part: string, layout: Layout): StatePart {
  const axes = WRENCH_AXES.filter((axis) => part === WRENCH || part.endsWith(axis));
  const inBase = layout.contract.wrench?.frame === "base";
  return converted(
    axes.map((axis) => layout.demandChannel(WRENCH, axis)),
    (seen) => exerted(seen, inBase).filter((_, at) => axes.includes(WRENCH_AXES[at])),
  );
}

/** One entry of `observation.vectors`, in a checked cell. */
export function statePart(part: string, cell: Cell, card: Card, layout: Layout): StatePart {
  if (GROUPS.includes(part)) return groupPart(part, cell, layout);
  const slot = layout.jointSlot(part);
  if (slot) return jointsPart([slot]);
  if (WRENCH_PARTS.includes(part)) return wrenchPart(part, layout);
  const zeros = part === IGNORED ? 1 : Number(ZEROS.exec(part)?.[1] ?? 0);
  if (zeros === 0) return posePart(part, cell, card, layout);
  return { names: new Array(zeros).fill(IGNORED), read: () => new Array(zeros).fill(0) };
}
