import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parse, stringify } from "yaml";
import { createRuntime, loadCell, standIn } from "../../dist/src/index.js";

export const BASE = {
  ...{ armAt: {}, speedMps: 0.3, extendedSpeedMps: 0.1, yawRateRadps: 1 },
  ...{ accelerationMps2: 1, yawAccelerationRadps2: 3 },
};

/** The `follow` arm on wheels. Its home is the stow pose unless it is to be `extended`. */
export function mobileCell(extended = false) {
  const cell = parse(readFileSync("cells/follow.yaml", "utf8"));
  const joints = cell.robot.home.map((at, joint) => (extended && joint === 1 ? at - 0.5 : at));
  const stow = { joints, toleranceRad: 0.2, payload: { minM: [0, 0, 0], maxM: [1, 1, 1] } };
  const robot = { ...cell.robot, rateHz: 100, model: resolve("cells", cell.robot.model) };
  const file = join(mkdtempSync(join(tmpdir(), "mobile-")), "cell.yaml");
  writeFileSync(file, stringify({ ...cell, robot, base: { ...BASE, stow } }));
  return loadCell(file);
}

/** An arm that goes where it is told, on a base that lags and keeps its last command for ever. */
export function mobileRobot(cell) {
  let q = cell.robot.home;
  const base = {
    simulated: true,
    pose: [0, 0, 0],
    velocity: [0, 0, 0],
    written: [],
    spoil: (reading) => reading,
    read(atMs) {
      const last = base.written.at(-1) ?? [0, 0, 0];
      base.velocity = base.velocity.map((rate, axis) => rate + 0.2 * (last[axis] - rate));
      const [[x, y, yaw], [vx, , yawRate]] = [base.pose, base.velocity];
      base.pose = [x + 0.01 * vx * Math.cos(yaw), y + 0.01 * vx * Math.sin(yaw), yaw + 0.01 * yawRate];
      return base.spoil({ pose: base.pose, velocity: base.velocity, atMs });
    },
    write: (velocity) => void base.written.push(velocity),
  };
  const write = (position) => {
    q = position;
  };
  return { simulated: true, base, read: (atMs) => ({ q, atMs }), write };
}

export async function watched(cell, robot, options = {}) {
  const runtime = await createRuntime({ cell, robot, policy: standIn(cell), ...options });
  const seen = { states: [], commands: [], reasons: [], inputs: [] };
  for (const [name, list] of Object.entries(seen))
    runtime[`${name}$`].subscribe((packet) => list.push(packet));
  const play = async (ticks, each = () => {}) => {
    for (let tick = 0; tick < ticks && !runtime.done; tick++) {
      each(tick);
      runtime.tick();
      await runtime.settled();
    }
  };
  return { ...seen, runtime, play, codes: () => seen.reasons.map(({ code }) => code) };
}

/** A person has taken over, and has jogged the base for 0.7 s. */
export async function driving(cell, velocity = [0.3, 0, 0], options = {}) {
  const robot = mobileRobot(cell);
  const run = await watched(cell, robot, options);
  const drive = (ticks) => run.play(ticks, () => run.runtime.human.jog({ base: velocity }));
  await run.play(1);
  run.runtime.human.takeOver();
  await drive(70);
  return { ...run, drive, base: robot.base };
}
