import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { type Cell, createRuntime, InputError, initCell, simulate } from "../../src/index.ts";
import { folderWith, initFrom, urdf } from "./robots.ts";

async function settle(cell: Cell, target: number[], seconds: number) {
  const robot = await simulate(cell);
  for (let tick = 0; tick < Math.round(seconds * cell.robot.rateHz); tick++) robot.write(target);
  const q = Array.from(robot.read(0).q);
  robot.close();
  return q;
}

describe("a URDF", () => {
  it("gives a cell with its tool, gripper, table and guesses, whose servos hold it", async () => {
    const srdf = '<robot name="arm"><disable_collisions link1="base" link2="left"/></robot>';
    const { made, cell } = await initFrom({ "urdf/a: b.urdf": urdf(), "srdf/other.srdf": srdf });
    expect(made).toMatchObject({
      tool: "tcp",
      joints: ["turn", "bend", "j3"],
      grippers: ["j3"],
      tableM: -0.001,
    });
    expect(cell.robot.joints).toMatchObject({
      turn: { assumed: ["lower", "upper", "velocity", "acceleration", "jerk"] },
      bend: { velocity: 1.5, assumed: ["acceleration", "jerk"] },
      j3: { velocity: 0.2, gripper: { open: 0, closed: 0.04 } },
    });
    expect(cell.model.excludedPairs).toEqual([["base", "left"]]);
    expect(cell.skills.follow.cards[0].touch[0].links).toEqual(["left", "right"]);
    const target = [1, 1.5, 0.03];
    for (const [joint, value] of (await settle(cell, target, 1)).entries())
      expect(value).toBeCloseTo(target[joint], 2);
  });

  it("gets a home whose joints are away from zero and from each other", async () => {
    const [turn, bend] = (await initFrom({ "arm.urdf": urdf() })).made.home;
    expect(Math.min(...[turn, bend, turn - bend].map(Math.abs))).toBeGreaterThan(0.3);
  });

  const corners = ["0 0 0", "50 0 0", "0 50 0", "0 0 -100"];
  const dae = `<COLLADA><asset><unit meter="0.5"/></asset><library_geometries><geometry id="g"><mesh>
    <source id="p"><float_array>0 0 0 100 0 0 0 100 0 0 0 -100</float_array></source>
    <vertices><input semantic="POSITION" source="#p"/></vertices></mesh></geometry></library_geometries>
    <library_visual_scenes><visual_scene id="s"><node><translate>0 0 -100</translate><instance_geometry url="#g"/></node>
    </visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>`;
  const obj = corners.map((corner) => `v ${corner}\nvn 9 9 -999`).join("\n");
  const onMesh = (name: string) => urdf(`<mesh filename="${name}" scale="0.001 0.001 0.001"/>`);
  it.for([
    [
      "package://arm/m/base.STL",
      "arm/m/base.STL",
      `solid\r\n${corners.map((at) => `  vertex ${at}`).join("\r\n")}`,
    ],
    ["package://renamed/m/base.obj", "arm/m/base.obj", obj],
    ["file://../m/base.dae", "arm/m/base.dae", dae],
  ])("finds and scales %s", async ([reference, file, text]) => {
    const { made } = await initFrom({ "arm/urdf/arm.urdf": onMesh(reference), [file]: text });
    expect(Math.abs((made.tableM ?? 0) + 0.0515)).toBeLessThan(0.001);
  });

  it("finds a package in ROS_PACKAGE_PATH", async () => {
    vi.stubEnv("ROS_PACKAGE_PATH", folderWith({ "parts/base.obj": obj }));
    const { made } = await initFrom({ "arm.urdf": onMesh("package://parts/base.obj") }).finally(
      vi.unstubAllEnvs,
    );
    expect(made.tableM).toBeLessThan(-0.05);
  });
});

const mjcf = (collides: number) => ({
  "scene.xml": `<mujoco><include file="arm.xml"/><asset><texture name="t" type="2d" file="lost.png"/></asset>
    <worldbody><geom type="plane" size="1 1 1"/><geom type="box" size="0.1 0.2 0.3" pos="0 1 0" euler="0 0 0.5"/></worldbody></mujoco><!-- </mujoco> -->`,
  "arm.xml": `<mujoco><compiler angle="radian"/><asset><mesh file="lost.stl" scale="0.001 0.001 0.001"/></asset>
    <worldbody><body name="base"><geom type="mesh" mesh="lost" contype="${collides}" conaffinity="0"/>
    <body name="a" pos="0 0 0.3"><joint name="one" axis="0 1 0" range="-2 2"/><geom type="capsule" size="0.02" fromto="0 0 0 0.2 0 0"/>
    <body name="b" pos="0.2 0 0"><joint name="two" axis="0 1 0" range="-2 2"/><geom type="capsule" size="0.02" fromto="0 0 0 0.2 0 0"/>
    <body name="c" pos="0.2 0 0"><joint name="three" axis="1 0 0"/><geom size="0.02"/><site name="tcp"/></body></body></body></body></worldbody>
    <tendon><fixed name="t"><joint joint="two" coef="1"/></fixed></tendon>
    <actuator><motor joint="one"/><position tendon="t" kp="1e4"/></actuator>
    <keyframe><key qpos="-0.7 0.6 0" ctrl="0 0"/></keyframe></mujoco>`,
});

describe("an MJCF scene", () => {
  it("gives its keyframe, floor and wall, and is held with a motor, a tendon or no actuator", async () => {
    const { made, cell } = await initFrom(mjcf(0));
    expect(made).toMatchObject({ joints: ["one", "two", "three"], home: [-0.7, 0.6, 0], tableM: 0 });
    const wall = { shape: "box", sizeM: [0.2, 0.4, 0.6], atM: [0, 1, 0], rpyRad: [0, 0, 0.5] };
    expect(Object.values(cell.world.obstacles)).toMatchObject([{ shape: "plane" }, wall]);
    for (const value of await settle(cell, [-0.3, -0.3, -0.3], 1)) expect(value).toBeCloseTo(-0.3, 2);
  });

  it.for([30, 1000])("has a cheap servo that lags and sags alike at %i Hz", async (rateHz) => {
    const servo = { lagMs: 100, sag: 0.05, calibrationError: 0.05 };
    const { cell } = await initFrom(mjcf(0), { robot: { rateHz }, simulation: { servo } });
    // One lag, and the 15 ms of the servo behind it.
    expect((await settle(cell, [-0.7, 0.6, 0.1], 0.1))[2]).toBeCloseTo(0.057, 2);
    expect((await settle(cell, [-0.7, 0.6, 0], 1))[0]).toBeCloseTo(-0.65, 2);
  });
});

describe("an arm that starts past its range", () => {
  it.for([
    ["may go back there if the range is the model's", {}, 2.1, 2.1],
    ["may not if the cell narrowed it", { upper: 1.9 }, 2, 1.9],
  ] as const)("%s", async ([, bend, start, farthest]) => {
    const overrides = { robot: { joints: { bend } }, simulation: { startAt: [0, start, 0.02] } };
    const { cell } = await initFrom({ "arm.urdf": urdf() }, overrides);
    const dip = (timeS: number) => start - 0.5 * Math.sin((Math.PI * Math.min(timeS, 2)) / 2) ** 2;
    const infer = ({ t }: { t: number }) =>
      Array.from({ length: 30 }, (_, at) => [0, dip(t / 1000 + at / 30), 0.02]);
    const runtime = await createRuntime({
      cell,
      robot: await simulate(cell),
      policy: { simulated: true, infer },
    });
    const sent: number[] = [];
    runtime.commands$.subscribe((command) => sent.push(command.sent[1]));
    await runtime.run({ durationS: 3 });
    expect(Math.min(...sent)).toBeLessThan(start - 0.4);
    expect(sent.at(-1)).toBeCloseTo(farthest, 2);
  });
});

describe("init refuses", () => {
  const edited = (from: string | RegExp, to: string) => ({
    "arm.urdf": urdf().replace(from, to).replaceAll("\n", "\r\n"),
  });
  it.for([
    [{ "arm.urdf.xacro": urdf() }, /Xacro.*xacro arm.urdf.xacro >/],
    [{ "arm.urdf": urdf("<xacro:box/>") }, /Xacro/],
    [{ "arm.urdf": urdf('<mesh filename="package://arm/gone.stl"/>') }, /mesh of base, package.*is missing/],
    [mjcf(1), /mesh of base, lost.stl, is missing/],
    [{ "arm.urdf": urdf('<mesh filename="a.stl"/>'), "a.stl": "version https://git-lfs" }, /git lfs pull/],
    [{ "arm.urdf": urdf('<box size="0,1 0,1 0,1"/>') }, /link "base", <box> has size="0,1/],
    [{ "arm.urdf": urdf("<box>") }, /arm.urdf:4: this is not well-formed/],
    [{ "arm.urdf": urdf().replace('child link="tcp"', 'child link="tpc"') }, /no link "tpc"/],
    [edited('upper="2"', 'upper="90"'), /urdf:12: .*"bend".*degrees.*upper="1.5708"/],
    [edited('lower="0" upper="2"', 'lower="2" upper="0"'), /urdf:12: .*lower is above upper/],
    [edited("0 0 0.22", "0 0 220"), /urdf:12: .*220 m.*millimetres/],
    [edited('length="0.2"', 'length="200"'), /urdf:5: .*millimetres/],
    [
      { "arm.urdf": urdf('<mesh filename="a.obj"/>'), "a.obj": "v 0 0 0\nv 90 0 0\nv 0 90 0\nv 0 0 90" },
      /urdf:4: .*scale=/,
    ],
    [edited("<origin", "<orgin"), /urdf:4: <orgin>.*Write <origin>/],
    [edited(/collision>/g, "colision>"), /urdf:4: <colision>.*Write <collision>/],
    [edited('upper="2"', 'uper="2"'), /urdf:12: .*Write <limit upper>/],
    [edited('xyz="0 1 0"', 'xyz="0 0 0"'), /urdf:12: .*<axis> is zero. Give/],
    [edited('name="bend"', 'name="turn"'), /urdf:12: .*also on line 11. Rename/],
    [{ "arm.sdf": "<sdf/>" }, /neither URDF/],
  ] as const)("bad description %#", async ([files, message]) => {
    const error = await initFrom(files).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
  });

  it("a wrong tool, and to overwrite", async () => {
    const folder = folderWith({ "arm.urdf": urdf(), "cell.yaml": "mine" });
    const [robot, out] = [join(folder, "arm.urdf"), join(folder, "cell.yaml")];
    await expect(initCell({ robot, tool: "tcpp", out: `${out}2` })).rejects.toThrow('Did you mean "tcp"?');
    await expect(initCell({ robot, out })).rejects.toThrow("exists already");
    expect(readFileSync(out, "utf8")).toBe("mine");
  });
});
