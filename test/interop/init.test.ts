import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, it } from "vitest";
import { Kinematics } from "../../dist/actors/geometry/kinematics.js";
import { loadCell } from "../../dist/src/index.js";

const shared = process.env.REINS_SHARED;
const main = resolve("dist/src/cli/main.js");
const folder = mkdtempSync(join(tmpdir(), "reins-init-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function reins(cwd: string, ...words: string[]) {
  return (await promisify(execFile)("node", [main, ...words], { cwd, maxBuffer: 2 ** 26 })).stdout;
}

const worstGap = (a: ArrayLike<number>, b: number[]) =>
  Math.max(...b.map((value, at) => Math.abs(value - a[at])));

it.for([
  ["so101", "so101_new_calib.urdf", "gripper_frame_link", ["gripper"]],
  ["so101", "so101_new_calib.xml", "gripperframe", ["gripper"]],
  ["panda", "robots/panda_description/urdf/panda.urdf", "panda_hand_tcp", ["panda_finger_joint1"]],
  ["ur5", "robots/ur_description/urdf/ur5_robot.urdf", "tool0", []],
] as const)(
  "makes a cell that runs from %s/%s",
  { timeout: 90_000 },
  async ([robot, model, tool, grippers], { skip }) => {
    if (!shared) return skip("REINS_SHARED is not set, so there are no published models to read.");
    const here = join(folder, tool);
    mkdirSync(here);
    const made = JSON.parse(
      await reins(here, "init", "--robot", resolve(shared, "robots", robot, model), "--json"),
    );
    expect(made).toMatchObject({ tool, grippers, shapeless: [] });

    const summary = JSON.parse(
      await reins(folder, "run", join(tool, "cell.yaml"), "--duration", "3", "--json"),
    );
    expect([summary.outcome, summary.reasons]).toEqual(["running", {}]);
    const states = (await reins(folder, "export", summary.record, "--topic", "state")).trim().split("\n");
    const measured: number[][] = states.map((line) => JSON.parse(line).q);
    for (const joint of [0, 1, 2, 3, 4]) {
      const positions = measured.map((q) => q[joint]);
      expect(Math.max(...positions) - Math.min(...positions)).toBeGreaterThan(0.05);
    }

    const reference = JSON.parse(readFileSync(join(shared, "robots", robot, "reference.json"), "utf8"));
    const cell = await loadCell(made.file);
    const count = made.joints.length;
    expect(made.joints).toEqual(reference.jointNames.slice(0, count));
    const [kinematics, jacobian] = [new Kinematics(cell.model), new Float64Array(6 * count)];
    // The reference is of the URDF. The MJCF rounds its numbers otherwise, and turns its tool frame.
    const isReference = reference.urdf === model;
    const tolerance = isReference ? 1e-9 : 2e-5;
    for (const sample of reference.samples) {
      kinematics.update(sample.q);
      kinematics.jacobian(jacobian);
      const rows = sample.jacobian.flatMap((row: number[]) => row.slice(0, count));
      expect(worstGap(kinematics.toolPosition, sample.position)).toBeLessThan(tolerance);
      expect(worstGap(jacobian, rows)).toBeLessThan(tolerance);
      if (isReference)
        expect(worstGap(kinematics.toolRotation, sample.rotation.flat())).toBeLessThan(tolerance);
    }
  },
);
