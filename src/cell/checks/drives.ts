import type { CellSettings } from "../../../actors/cell/cell.ts";
import { commandKindOf } from "../../../actors/cell/command-kind.ts";
import { TORQUE_KEYS } from "../../../actors/drives/torque-limits.ts";
import { Gravity } from "../../../actors/geometry/gravity.ts";
import { Kinematics } from "../../../actors/geometry/kinematics.ts";
import type { RobotModel } from "../../../actors/geometry/model.ts";
import { brief } from "../../../actors/numbers.ts";
import { listed, type Problems } from "../problem.ts";
import { skillsOf } from "./scope.ts";

type Robot = CellSettings["robot"];

function* checkTorqueKeys(robot: Robot): Problems {
  for (const [name, joint] of Object.entries(robot.joints)) {
    const missing = joint.gripper ? [] : TORQUE_KEYS.filter((key) => joint[key] === undefined);
    if (missing.length === 0) continue;
    const message = `torque commands need limits and servo gains, which have no defaults. Add ${listed(missing)}.`;
    yield { path: ["robot", "joints", name], message };
  }
  if (robot.speedFilterMs === undefined) {
    const message =
      "torque commands take speed from the encoders' steps, and its filter has no default. Set robot.speedFilterMs: about 2 for 17-bit encoders at 1 kHz, and 0 only for exact readings.";
    yield { path: ["robot", "commands"], message };
  }
  if (robot.compensatesGravity === undefined) {
    const message =
      "with torque commands, either the driver or Reins carries the arm's weight. Set robot.compensatesGravity to true if the driver does, or else to false.";
    yield { path: ["robot", "commands"], message };
  }
}

function* checkWeight(robot: Robot, model: RobotModel): Problems {
  if (robot.compensatesGravity !== false || robot.home.length !== model.joints.length) return;
  const placed = new Kinematics(model);
  const weight = new Float64Array(model.joints.length);
  placed.update(robot.home);
  new Gravity(model, robot).torque(placed, weight);
  for (const [index, { name }] of model.joints.entries()) {
    const { torque = Infinity, gripper } = robot.joints[name];
    if (gripper || Math.abs(weight[index]) < torque) continue;
    const message = `${torque} cannot carry the arm, whose weight at home takes ${brief(Math.abs(weight[index]))}. Raise it, or check the model's masses and robot.payload.`;
    yield { path: ["robot", "joints", name, "torque"], message };
  }
}

export function* checkDrives(cell: CellSettings, model: RobotModel | undefined): Problems {
  const { robot } = cell;
  if (robot.commands.includes("torque")) {
    yield* checkTorqueKeys(robot);
    if (model) yield* checkWeight(robot, model);
    return;
  }
  for (const { cards } of skillsOf(cell)) {
    const needy = cards.find(({ resolved }) => commandKindOf(cell, { cards: [resolved] }) === "torque");
    if (!needy) continue;
    const otherLaw =
      (needy.card.mode ?? needy.skill.mode) === "impedance"
        ? "set mode: admittance"
        : "use admittance as contact.controller";
    const message = `impedance control needs torque commands, and robot.commands has only ${listed(robot.commands)}. Add torque there if the driver takes it, or else ${otherLaw}.`;
    yield { path: needy.card.mode ? [...needy.path, "mode"] : needy.path, message };
  }
}
