import { createRuntime, loadCell } from "../../dist/src/index.js";
import { writeCell } from "../cell/fixture.ts";

const AXES = ["0 0 1", "0 1 0", "0 1 0", "0 0 1", "0 1 0", "0 0 1", "1 0 0"];
const RANGE = 1.745;
export const OPEN = 0.04;
const BENT = [0.2, 0.4, 0.9, -0.3, 0.7, 0.55, -0.1];

/** Links of 0.15 m, upright at zero, with the site `<name>_tip` at the end. */
function armXml({ name, joints, grip, y = 0 }, range) {
  const finger = `<body name="${name}_finger"><joint name="${grip}" type="slide" axis="0 1 0" range="0 ${OPEN}"/><inertial pos="0 0 0" mass="0.1" diaginertia="1 1 1"/></body>`;
  return joints.reduceRight(
    (inner, joint, at) =>
      `<body name="${joint}_link" pos="0 ${at ? 0 : y} 0.15"><joint name="${joint}" axis="${AXES[at]}" range="${-range} ${range}"/><geom size="0.01"/>${inner}</body>`,
    `<site name="${name}_tip" pos="0 0 0.1"/>${grip ? finger : ""}`,
  );
}

const numbered = (prefix, count) => Array.from({ length: count }, (_, at) => `${prefix}${at + 1}`);
export const THREE = [{ name: "arm", joints: ["pan", "lift", "elbow"] }];
export const SIX = [{ name: "arm", joints: numbered("j", 6), grip: "grip" }];
export const SEVEN = [{ name: "arm", joints: numbered("j", 7), grip: "grip" }];
export const TWO_ARMS = [
  { name: "left", joints: numbered("l", 6), grip: "left_grip", y: 0.5 },
  { name: "right", joints: numbered("r", 6), grip: "right_grip", y: -0.5 },
];

export function cellOf(arms, overrides = {}, { range = RANGE, acceleration = 20 } = {}) {
  const limits = { velocity: 3, acceleration, jerk: 400 * acceleration };
  const gripper = { velocity: 0.5, acceleration: 20, jerk: 4000, gripper: { open: OPEN, closed: 0 } };
  const joints = arms.flatMap(({ joints, grip }) => [
    ...joints.map((joint) => [joint, limits]),
    ...(grip ? [[grip, gripper]] : []),
  ]);
  const home = arms.flatMap(({ joints, grip }) => [...BENT.slice(0, joints.length), ...(grip ? [0.03] : [])]);
  const robot = {
    model: "arm.xml",
    tool: `${arms[0].name}_tip`,
    rateHz: 300,
    joints: Object.fromEntries(joints),
    home,
  };
  const model = `<mujoco><compiler angle="radian"/><worldbody>${arms.map((arm) => armXml(arm, range)).join("")}</worldbody></mujoco>`;
  return loadCell(writeCell(JSON.stringify({ version: 1, name: "rig", robot }), model), { overrides });
}

/** Each joint closes on its command with the time constant `lagMs`, and rests `sag` below it. */
export function laggingRobot(cell, lagMs = cell.robot.lagMs, sag = 0) {
  const share = 1 - Math.exp(-1000 / cell.robot.rateHz / lagMs);
  const robot = {
    simulated: true,
    q: [...cell.robot.home],
    read: (nowMs) => ({ q: robot.q, atMs: nowMs }),
    write(position) {
      robot.q = robot.q.map((q, joint) => q + share * (position[joint] - sag - q));
    },
  };
  return robot;
}

/** Runs a real runtime. `answer` gives the actions, or a whole reply, for each observation and its number. */
export async function play(cell, answer, durationS, robot = laggingRobot(cell)) {
  const run = { observations: [], commands: [], chunks: [], states: [], robot };
  const infer = (observation) => {
    const reply = answer(observation, run.observations.push(observation) - 1);
    return Array.isArray(reply) ? { actions: reply, latencyMs: 40 } : reply;
  };
  const runtime = await createRuntime({ cell, robot, policy: { simulated: true, infer } });
  runtime.commands$.subscribe((command) => {
    run.commands.push(command);
  });
  runtime.chunks$.subscribe((chunk) => run.chunks.push(chunk));
  const { read } = robot;
  robot.read = (nowMs) => {
    run.states.push(robot.q);
    return read(nowMs);
  };
  return { ...run, summary: await runtime.run({ durationS }) };
}

export const rows = (count, rowAt) => Array.from({ length: count }, (_, at) => rowAt(at));
export const farthest = (a, b) =>
  Math.max(...a.map((value, at) => Math.abs(value - b[at])), a.length === b.length ? 0 : Infinity);
export const refusals = ({ chunks }) =>
  chunks.flatMap(({ findings }) => findings.map(({ message }) => message));
