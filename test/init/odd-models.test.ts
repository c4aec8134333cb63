import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { initCell, loadCell } from "../../dist/src/index.js";
import { colladaVertices } from "../../dist/src/model/collada.js";

const scratch = mkdtempSync(join(tmpdir(), "reins-odd-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

function init(name: string, text: string) {
  writeFileSync(join(scratch, name), text);
  return initCell({ robot: join(scratch, name), out: join(scratch, `${name}.yaml`) });
}

const ROD = '<geom type="capsule" size="0.02" fromto="0 0 0.03 0 0 0.17"/>';
const arm = ({ tip = ROD, scene = "", more = "" }) => `<mujoco><compiler angle="radian"/><worldbody>${scene}
  <body name="a" pos="0 0 0.1"><joint name="j1" axis="0 1 0" range="-1 1"/>${ROD}
    <body name="b" pos="0 0 0.2"><joint name="j2" axis="0 1 0" range="-1 1"/>${tip}</body>
  </body></worldbody>${more}</mujoco>`;

test("a shape fitted to a missing mesh is refused, and not guarded as a speck", async () => {
  const more = '<asset><mesh name="m" file="gone.stl"/></asset>';
  await expect(init("fit.xml", arm({ tip: '<geom type="capsule" mesh="m"/>', more }))).rejects.toThrow(
    /gone\.stl/,
  );
  const visual = `${ROD}<geom type="mesh" mesh="m" contype="0" conaffinity="0"/>`;
  expect((await init("visual.xml", arm({ tip: visual, more }))).shapeless).toEqual([]);
});

test("an equality that is switched off couples nothing", async () => {
  const coupled = (active) =>
    arm({ more: `<equality><joint joint1="j2" joint2="j1" active="${active}"/></equality>` });
  expect((await init("off.xml", coupled(false))).joints).toEqual(["j1", "j2"]);
  expect((await init("on.xml", coupled(true))).joints).toEqual(["j1"]);
});

test("a scene's wall and capsule become obstacles", async () => {
  const scene = `<geom type="plane" size="1 1 1" pos="0 -0.5 0" zaxis="0 1 0"/>
    <geom type="capsule" size="0.05 0.1" pos="0 0.4 0.2"/>`;
  const { world } = await loadCell((await init("scene.xml", arm({ scene }))).file);
  expect(world.obstacles.plane0).toMatchObject({
    shape: "plane",
    atM: [0, -0.5, 0],
    rpyRad: [-1.5708, 0, 0],
  });
  expect(world.obstacles.box1).toMatchObject({ sizeM: [0.1, 0.1, 0.3], atM: [0, 0.4, 0.2] });
});

test("a URDF joint that is locked by its limits is not given a full turn", async () => {
  const urdf = `<robot name="r"><link name="a"/><link name="b"/><joint name="j" type="revolute">
    <parent link="a"/><child link="b"/><limit lower="0.5" upper="0.5" velocity="1" effort="1"/></joint></robot>`;
  await expect(init("locked.urdf", urdf)).rejects.toThrow(/both 0\.5/);
});

test("a COLLADA scene that contains itself is refused", () => {
  const twice = '<instance_node url="#n"/>'.repeat(2);
  const xml = `<COLLADA><node id="n">${twice}</node><scene>${twice}</scene></COLLADA>`;
  expect(() => colladaVertices(xml, "loop.dae")).toThrow(/contains itself/);
});
