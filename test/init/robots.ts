import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { initCell, loadCell } from "../../src/index.ts";

export function folderWith(files: Record<string, string>): string {
  const folder = mkdtempSync(join(tmpdir(), "reins-init-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** The first file is the description. */
export async function initFrom(files: Record<string, string>, overrides = {}) {
  const folder = folderWith(files);
  const made = await initCell({
    robot: join(folder, Object.keys(files)[0]),
    out: join(folder, "new/cell.yaml"),
  });
  return { made, cell: await loadCell(made.file, { overrides }) };
}

const link = (name: string, shape: string, z: number, more = "") =>
  `<link name="${name}">${more}<collision><origin xyz="0 0 ${z}"/><geometry>${shape}</geometry></collision></link>`;
const joint = (name: string, type: string, parent: string, child: string, xyz: string, more = "") =>
  `<joint name="${name}" type="${type}"><parent link="${parent}"/><child link="${child}"/><origin xyz="${xyz}"/>${more}</joint>`;
const BAD_INERTIAL = '<inertial><mass value="1"/><inertia ixx="0" iyy="5" izz="-1"/></inertial>';
const LOST_VISUAL = '<visual><geometry><mesh filename="package://arm/lost.dae"/></geometry></visual>';
const FINGER = '<box size="0.01 0.01 0.04"/>';

export function urdf(baseShape = '<box size="0.1 0.1 0.1"/>'): string {
  return `<?xml version="1.0"?>
<robot name="arm" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <link name="world"/>
  ${link("base", baseShape, 0.05, LOST_VISUAL)}
  ${link("upper", '<cylinder radius="0.02" length="0.2"/>', 0.11, BAD_INERTIAL)}
  ${link("fore", '<cylinder radius="0.02" length="0.2"/>', 0.13)}
  ${link("left", FINGER, 0.02)}
  ${link("right", FINGER, 0.02)}
  <link name="tcp"/>
  ${joint("mount", "fixed", "world", "base", "0 0 0")}
  ${joint("turn", "continuous", "base", "upper", "0 0 0.1", '<axis xyz="0 0 1"/>')}
  ${joint("bend", "revolute", "upper", "fore", "0 0 0.22", '<axis xyz="0 1 0"/><limit lower="0" upper="2" velocity="1.5"/>')}
  ${joint("j3", "prismatic", "fore", "left", "0 0.045 0.24", '<axis xyz="0 -1 0"/><limit lower="0" upper="0.04" velocity="1000"/>')}
  ${joint("j4", "prismatic", "fore", "right", "0 -0.045 0.24", '<axis xyz="0 -1 0"/><mimic joint="j3" multiplier="-1"/>')}
  ${joint("to_tcp", "fixed", "fore", "tcp", "0 0 0.28")}
  <joint_properties/>
  <gazebo><plugin><parameters>$(find arm)/arm.yaml</parameters></plugin></gazebo>
  <ros2_control name="arm"><joint name="turn"/></ros2_control>
</robot>`;
}
