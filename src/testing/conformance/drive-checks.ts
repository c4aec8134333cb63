import { Gravity } from "../../../actors/geometry/gravity.ts";
import { Kinematics } from "../../../actors/geometry/kinematics.ts";
import { brief } from "../../../actors/numbers.ts";
import { WRITERS } from "../../runtime/driver.ts";
import { demand } from "../case.ts";
import type { RobotBench } from "./robot-bench.ts";
import { checkHolding } from "./robot-checks.ts";

const SETTLE_MS = 500;
/** What the servo may have to add at rest: these shares of the joint's load and of its torque limit. */
const WEIGHT_SHARE = 0.5;
const LIMIT_SHARE = 0.01;

export async function checkWriters({ cell, robot }: RobotBench): Promise<void> {
  for (const kind of cell.robot.commands) {
    const problem = `\`robot.commands\` lists ${kind}, and the driver has no \`${WRITERS[kind]}\`.`;
    demand(typeof robot[WRITERS[kind]] === "function", problem);
  }
}

/** A stiff servo hides a weight that is carried twice or not at all. Under impedance control the arm would drift. */
export async function checkWeight(bench: RobotBench): Promise<void> {
  const { model, robot, limits } = bench.cell;
  const { q } = (await bench.watch(SETTLE_MS)).reverse()[0];
  const [placed, weight] = [new Kinematics(model), new Float64Array(q.length)];
  placed.update(q);
  new Gravity(model, robot).torque(placed, weight);
  for (const [joint, name] of limits.joints.entries()) {
    const { stiffness = 0, torque = 0, sag } = robot.joints[name];
    const added = stiffness * (Math.abs(bench.position[joint] - q[joint]) - sag);
    demand(
      limits.isGripper[joint] || added <= WEIGHT_SHARE * Math.abs(weight[joint]) + LIMIT_SHARE * torque,
      `${name} needs a torque of ${brief(added)} more than expected to stay put. Check \`robot.compensatesGravity\`, \`gravityMps2\` and \`payload\`.`,
    );
  }
}

export async function checkOwnHold(bench: RobotBench): Promise<void> {
  await bench.watch(SETTLE_MS);
  bench.kind = "position";
  await checkHolding(bench);
  const { q } = await bench.tick();
  const { robot, limits } = bench.cell;
  for (const [joint, name] of limits.joints.entries()) {
    const off = Math.abs(bench.position[joint] - q[joint]);
    demand(
      off <= robot.maxFollowingError,
      `${name} fell by ${brief(off)}. \`write\` must hold a torque arm.`,
    );
  }
}
