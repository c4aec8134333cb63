import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { surveyRobot } from "../../dist/src/init/survey.js";

const scratch = mkdtempSync(join(tmpdir(), "reins-saved-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const OBJ = "v 0 0 0\nv 1.5 0 0\nv 0 1.5 0\nv 0 0 1.5\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
const MESH = "mé s/é.obj";
const URDF = {
  "r.urdf": `<robot name="r"><link name="base"/>
    <link name="épaule"><inertial><mass value="2.5"/></inertial>
      <collision><geometry><mesh filename="package://r/${MESH}"/></geometry></collision></link>
    <joint name="a" type="revolute"><parent link="base"/><child link="épaule"/>
      <origin xyz="0 0 0.1" rpy="0 0 0"/><limit lower="-1" upper="1"/></joint></robot>`,
  "r.srdf": `<robot name="r"><disable_collisions link1="base" link2="épaule"/>
    <group_state name="home"><joint name="a" value="-0.25"/></group_state></robot>`,
  [MESH]: OBJ,
};
const MJCF = {
  "m.xml": `<mujoco><asset><mesh name="k" file="${MESH}"/></asset><worldbody>
    <body name="b" pos="0 0 0.1"><joint name="a"/><geom type="mesh" mesh="k"/></body></worldbody></mujoco>`,
  [MESH]: OBJ,
};

function read(files: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(scratch, "é #"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return surveyRobot(join(folder, Object.keys(files)[0]));
}

const changed = (files, change) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => change(name, text)));
const edited = (files, file, from, to) => ({ ...files, [file]: files[file].replace(from, to) });

test.each([
  ["a byte-order mark and CRLF", (name, text) => [name, `\ufeff${text.replaceAll("\n", "\r\n")}`]],
  ["accents as numbers", (name, text) => [name, text.replaceAll("é", "&#233;")]],
  ["file names from macOS", (name, text) => [name.normalize("NFD"), text]],
  ["a mesh's name in another case", (name, text) => [name.replace(".obj", ".OBJ"), text]],
  ["exponents", (name, text) => [name, text.replace("0.1", "1e-1")]],
])("a description with %s is the same robot", async (_, change) => {
  for (const files of [URDF, MJCF]) expect(await read(changed(files, change))).toEqual(await read(files));
});

test("an SRDF is read past a Latin-1 comment, other accents and the leavings of macOS", async () => {
  const text = Buffer.from(URDF["r.srdf"].normalize("NFD"));
  const srdf = Buffer.concat([Buffer.from("<!-- é -->", "latin1"), text]);
  const { model, poses } = await read({ ...URDF, "r.srdf": srdf, "._r.srdf": "\0\x05" });
  expect([model.excludedPairs, poses]).toEqual([[["base", "épaule"]], [[-0.25]]]);
});

test("quat_xyzw turns a link", async () => {
  const { model } = await read(edited(URDF, "r.urdf", 'rpy="0 0 0"', 'quat_xyzw="0 0.6 0 0.8"'));
  expect(model.links[1].pose.quaternion).toEqual([0.8, 0, 0.6, 0].map((part) => expect.closeTo(part)));
});

test.each([
  ["r.urdf", "2.5", "2,5", /urdf:2: .*<mass>.*a comma in a number/],
  ["r.urdf", "-1", "\u22121", /urdf:5: .*typographic minus/],
  ["r.urdf", '"a"', "\u201ca\u201d", /urdf:4: .*curly quotes/],
  ["r.urdf", 'link="é', 'link="e\u0301', /urdf:4: .*accents are encoded in another way/],
  ["r.srdf", "0.25", "0,25", /line 2 of its SRDF.*a comma in a number/],
  ["m.xml", "0 0.1", "0\u00a00.1", /Line 2 has a non-breaking/],
  ["m.xml", "0.1", "0,1", /Line 2 has a comma in a number/],
])("%s with %j as %j is refused with the cause", (file, from, to, cause) =>
  expect(read(edited(file in URDF ? URDF : MJCF, file, from, to))).rejects.toThrow(cause),
);

test("a mesh with decimal commas is refused, and not guarded as a smaller one", async () => {
  for (const files of [URDF, MJCF])
    await expect(read(edited(files, MESH, /\./g, ","))).rejects.toThrow(/obj: .*decimal commas/);
});

test.each(["utf16le", "latin1"] as const)("a description in %s is refused", async (encoding) => {
  for (const file of ["r.urdf", "r.srdf"])
    await expect(read({ ...URDF, [file]: Buffer.from(URDF[file], encoding) })).rejects.toThrow(/not UTF-8/);
});
