import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { loadCell } from "../../src/index.ts";
import { initFrom, urdf } from "./robots.ts";

const bendWith = (limits: string, safety = "") =>
  urdf().replace(
    'velocity="1.5"/>',
    `velocity="1.5" ${limits}/><safety_controller k_velocity="1" ${safety}/>`,
  );
const soft = (lower: number | string, upper: number) =>
  `soft_lower_limit="${lower}" soft_upper_limit="${upper}"`;

it("takes soft limits, the lower of acceleration and deceleration, and jerk", async () => {
  const text = bendWith('acceleration="4" deceleration="3" jerk="50"', soft(0.25, 9));
  const { cell } = await initFrom({ "arm.urdf": text });
  expect(cell.robot.joints.bend).toMatchObject({ acceleration: 3, jerk: 50, assumed: [] });
  expect([cell.limits.lower[1], cell.limits.upper[1]]).toEqual([0.25, 2]);
});

it("closes a gripper no farther than its soft limit", async () => {
  const text = urdf().replace('velocity="1000"/>', `$&<safety_controller ${soft(0.001, 0.03)}/>`);
  const { cell } = await initFrom({ "arm.urdf": text });
  expect(cell.robot.joints.j3.gripper).toMatchObject({ open: 0.001, closed: 0.03 });
});

it("passes over placeholders, and a cell that exists reads none of these", async () => {
  const { made, cell } = await initFrom({ "arm.urdf": bendWith('acceleration="1000" jerk="0"', soft(0, 0)) });
  expect(cell.robot.joints.bend).toMatchObject({ acceleration: 7.5, assumed: ["acceleration", "jerk"] });
  expect([cell.limits.lower[1], cell.limits.upper[1]]).toEqual([0, 2]);
  writeFileSync(join(made.file, "../../arm.urdf"), bendWith('acceleration="1,5"', soft(0.5, 1)));
  expect(await loadCell(made.file)).toEqual(cell);
});

it.each([
  [soft(3, 4), /"bend" leave it no range/],
  [soft("0,1", 1), /arm.urdf:\d+: in the joint "bend", <safety_controller> has soft_lower_limit="0,1"/],
])("refuses %s", async (safety, message) => {
  await expect(initFrom({ "arm.urdf": bendWith("", safety) })).rejects.toThrow(message);
});
