import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadRobotModel } from "../../dist/src/model/load-model.js";

const mjcf = (place: string, site = "") =>
  `<mujoco><worldbody><body name="tool" ${place}><joint name="j"/><geom size="0.1"/>${site}</body></worldbody></mujoco>`;

test.each([
  [mjcf('pos="NaN 0 0"'), /"tool" has a number that is NaN/],
  [mjcf("", '<site name="tip" pos="Infinity 0 0"/>'), /"tip" has a number that is NaN or too large/],
  ["<robot><constructor/></robot>", /robot\.xml: its XML cannot be read/],
])("%s is refused", async (xml, message) => {
  const file = join(mkdtempSync(join(tmpdir(), "reins-model-")), "robot.xml");
  writeFileSync(file, xml);
  await expect(loadRobotModel({ file, tool: "tool" })).rejects.toThrow(message);
});
