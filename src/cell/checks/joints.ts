import type { CellSettings } from "../../../actors/cell/cell.ts";
import { MAX_REST_OVERRUN } from "../../../actors/geometry/folded.ts";
import type { ModelJoint, RobotModel } from "../../../actors/geometry/model.ts";
import type { JointLimits } from "../../../actors/motion/limits.ts";
import { counted, listed, type Path, type Problems } from "../problem.ts";
import { cardsOf } from "./scope.ts";

type Robot = CellSettings["robot"];
type Joint = Robot["joints"][string];
interface Range {
  readonly lower: number;
  readonly upper: number;
}

const UNITS = { hinge: "rad", slide: "m" } as const;
/** What people write in place of each unit, and its size in that unit. */
const OTHER_UNITS = { hinge: ["degrees", Math.PI / 180], slide: ["millimetres", 0.001] } as const;
/** Forgives the rounding in a model's conversion from degrees. */
const RANGE_TOLERANCE = 1e-9;

function rounded(value: number): number {
  return Number(value.toPrecision(6));
}

function isInside(value: number, { lower, upper }: Range, slack = RANGE_TOLERANCE): boolean {
  return value >= lower - slack && value <= upper + slack;
}

function outside(value: number, range: Range, { name, kind }: ModelJoint, fix: string): string {
  const [otherUnit, scale] = OTHER_UNITS[kind];
  const isFarOut = !isInside(value, range, Math.max(range.upper, -range.lower));
  const fitsConverted = isFarOut && isInside(value * scale, range, 0.01 * (range.upper - range.lower));
  const advice = fitsConverted ? `Is it in ${otherUnit}? Write ${rounded(value * scale)}.` : fix;
  const limits = `${rounded(range.lower)} to ${rounded(range.upper)} ${UNITS[kind]}`;
  return `${value} is outside the range of ${name}, ${limits}. ${advice}`;
}

/** Every list of joint positions in the cell. */
function* poses(cell: CellSettings): Iterable<{ path: Path; values: readonly number[] }> {
  yield { path: ["robot", "home"], values: cell.robot.home };
  if (cell.robot.rest) yield { path: ["robot", "rest"], values: cell.robot.rest };
  if (cell.episodes.start) yield { path: ["episodes", "start"], values: cell.episodes.start };
  for (const { path, card } of cardsOf(cell)) {
    for (const [index, { joints }] of card.moves.entries()) {
      if (joints) yield { path: [...path, "moves", index, "joints"], values: joints };
    }
  }
}

/** `written` is the joints' order in the file, which an object loses for names that are whole numbers. */
export function* checkJointList(cell: CellSettings, written: readonly string[]): Problems {
  const path = ["robot", "joints"];
  const names = Object.keys(cell.robot.joints);
  const kept = written.filter((name) => names.includes(name));
  if (names.length === 0)
    return yield { path, message: "there are no joints. List those that take commands." };
  if (names.filter((name) => kept.includes(name)).some((name, index) => name !== kept[index])) {
    yield {
      path,
      message: `joints named by numbers must come first and ascend. Order them: ${listed(names)}.`,
    };
  }
  const { startAt } = cell.simulation;
  const start = startAt ? [{ path: ["simulation", "startAt"], values: startAt }] : [];
  for (const { path, values } of [...poses(cell), ...start]) {
    if (values.length === names.length) continue;
    const found = `found ${counted(values.length, "value")} for ${counted(names.length, "joint")}`;
    const comma = values.length > names.length ? ", with points as decimal marks" : "";
    yield { path, message: `${found}. Give one each for ${listed(names)}${comma}.` };
  }
}

function* checkRange(joint: Joint, modelJoint: ModelJoint): Problems {
  const path = ["robot", "joints", modelJoint.name];
  const [lower, upper] = [joint.lower ?? modelJoint.lower, joint.upper ?? modelJoint.upper];
  if (lower === null || upper === null) {
    return yield { path, message: "the model gives this joint no range. Give it both lower and upper." };
  }
  if (lower >= upper) {
    return yield {
      path,
      message: `lower, ${rounded(lower)}, is not below upper, ${rounded(upper)}. Swap or change them.`,
    };
  }
  const widest = { lower: modelJoint.lower ?? lower, upper: modelJoint.upper ?? upper };
  for (const [side, value] of Object.entries({ lower, upper })) {
    if (isInside(value, widest)) continue;
    const message = outside(value, widest, modelJoint, "A cell can only narrow the model's range.");
    yield { path: [...path, side], message };
  }
}

function* checkRest(value: number | undefined, joint: Joint, modelJoint: ModelJoint, path: Path): Problems {
  const range = {
    lower: modelJoint.lower ?? joint.lower ?? -Infinity,
    upper: modelJoint.upper ?? joint.upper ?? Infinity,
  };
  const overrun = MAX_REST_OVERRUN[modelJoint.kind];
  if (value === undefined || isInside(value, range, overrun)) return;
  const fix = `A rest pose may be up to ${overrun} ${UNITS[modelJoint.kind]} past it. Teach it again.`;
  yield { path, message: outside(value, range, modelJoint, fix) };
}

/** Whether joint limits can be made from the cell and its model. */
export function* checkRanges(robot: Robot, model: RobotModel): Problems {
  for (const [index, modelJoint] of model.joints.entries()) {
    const joint = robot.joints[modelJoint.name];
    yield* checkRange(joint, modelJoint);
    yield* checkRest(robot.rest?.[index], joint, modelJoint, ["robot", "rest", index]);
  }
}

export function* checkPositions(cell: CellSettings, model: RobotModel, limits: JointLimits): Problems {
  function* checkInside(path: Path, value: number, index: number): Problems {
    const range = { lower: limits.lower[index], upper: limits.upper[index] };
    if (!isInside(value, range, 0))
      yield { path, message: outside(value, range, model.joints[index], "Move it inside.") };
  }
  for (const { path, values } of poses(cell)) {
    if (values.length !== model.joints.length) continue;
    for (const [index, value] of values.entries()) yield* checkInside([...path, index], value, index);
  }
  for (const [index, [name, { gripper }]] of Object.entries(cell.robot.joints).entries()) {
    if (!gripper) continue;
    const path = ["robot", "joints", name, "gripper"];
    yield* checkInside([...path, "open"], gripper.open, index);
    yield* checkInside([...path, "closed"], gripper.closed, index);
    if (gripper.open === gripper.closed) {
      yield { path, message: `open and closed are both ${gripper.open}. Give the two ends of its travel.` };
    }
  }
}
