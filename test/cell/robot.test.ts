import { expect, test } from "vitest";
import { loadCell } from "../../src/cell/load-cell.ts";
import { CELL, edited, expectProblem, MODEL, marked, refusalOf, writeCell } from "./fixture.ts";

test.each([
  ["arm.xml", "arms.xml", 'robot.model: there is no file arms.xml. Did you mean "arm.xml"?'],
  ["world:", "simulation: { scene: room.mjcf } #!\nworld:", "simulation.scene: there is no file room.mjcf."],
  ["tool: tip", "tool: Tip", 'there is no link or site "Tip". Did you mean "tip"?'],
  ["elbow:", "elbo:", 'there is no joint "elbo". Did you mean "elbow"?'],
  ["rateHz: 500", "mayTouch: [[finger, upperarm]]", 'robot.mayTouch[0][1]: there is no link "upperarm".'],
  ["[0, 0.5, 0.03]", "[0, 0.5]", "found 2 values for 3 joints. Give one each for shoulder, elbow, grip."],
  ["rateHz: 500", "rest: [0]", "robot.rest: found 1 value for 3 joints."],
  ["[0, 0.5, 0.03]", "[0, 2.6, 0.03]", "2.6 is outside the range of elbow, -2.5 to 2.5 rad. Move it inside."],
  ["[0, 0.5, 0.03]", "[0, 90, 0.03]", "Is it in degrees? Write 1.5708."],
  ["rateHz: 500", "rest: [0, 90, 0]", "robot.rest[1]: 90 is outside the range of elbow"],
  ["elbow: {", "elbow: { lower: 1, upper: 0.2,", "lower, 1, is not below upper, 0.2."],
  ["elbow: {", "elbow: { upper: 2.6,", "A cell can only narrow the model's range."],
  ["open: 0.03", "open: 30", "Is it in millimetres? Write 0.03."],
  ["open: 0.03", "open: 0", "open and closed are both 0."],
  [
    "rateHz: 500",
    "rateHz: 500\n  leaseTtlMs: 5",
    "5 ms is less than 3 control periods at 500 Hz. Set it to at least 6.",
  ],
  ["rateHz: 500", "ackTimeoutMs: 2", "robot.ackTimeoutMs: 2 ms is less than"],
  ["rateHz: 500", "maxStateAgeMs: 0.2", "robot.maxStateAgeMs: 0.2 ms is less than"],
  ["world:", "policy: { standIn: { latencyMs: [90, 10] } } #!\nworld:", "Write [10, 90]."],
  [
    "world:",
    "chunks: { maxActionAgeMs: 500 } #!\nworld:",
    "chunks.maxActionAgeMs: maxActionAgeMs, 500, is below",
  ],
  ["world:", "skills: {} #!\nworld:", "there are no skills."],
  ["minM: [-1, -1, 0]", "minM: [-1, 1, 0]", "along y, minM is 1 and maxM is 1."],
  ["mouth:", "home:", '"home" has its own meaning in a move.'],
  ["peg:", "mouth:", '"mouth" is also the name of a frame.'],
  ["mouth: {", "mouth: { rpyRad: [180, 0, 0],", "Is it in degrees? Write 3.1416."],
])("%j written as %j", (from, to, wording) => expectProblem(marked(CELL, [from, to]), wording));

test("a model that does not compile is reported with MuJoCo's reason", () =>
  expectProblem(marked(CELL, ["arm.xml", "arm.xml"]), "capsul", edited(MODEL, ["capsule", "capsul"])));

test("a joint with no range in the model needs one in the cell", async () => {
  const model = edited(MODEL, [' range="-2.5 2.5"', ""]);
  await expectProblem(
    marked(CELL, ["elbow: {", "elbow: { lower: -3,"]),
    "Give it both lower and upper.",
    model,
  );
  const { limits } = await loadCell(
    writeCell(edited(CELL, ["elbow: {", "elbow: { lower: -3, upper: 4,"]), model),
  );
  expect([limits.lower[1], limits.upper[1]]).toEqual([-3, 4]);
});

test("joints named by numbers are never silently put in another order", async () => {
  const numbered = (text: string, first: string, second: string): string =>
    edited(text, ["shoulder", first], ["elbow", second]);
  const model = numbered(MODEL, "1", "2");
  expect((await loadCell(writeCell(numbered(CELL, "1", "2"), model))).limits.joints).toEqual([
    "1",
    "2",
    "grip",
  ]);
  await expectProblem(
    marked(numbered(CELL, "2", "1"), ["joints:", "joints:"]),
    "Order them: 1, 2, grip.",
    model,
  );
});

test("wrong names in the model and mistakes elsewhere are reported together", async () => {
  const text = edited(CELL, ["tip", "tcp"], ["elbow", "knee"], ["mouth", "offer"]);
  const places = (await refusalOf(writeCell(text))).map((line) => line.split(" ", 2).join(" "));
  expect(places).toEqual([
    "cell.yaml:5:9: robot.tool:",
    "cell.yaml:9:5: robot.joints.knee:",
    "cell.yaml:18:5: world.frames.offer:",
  ]);
});

const HOME = "home: [0, 0.5, 0.03]";
const ON_THE_TABLE = edited(
  CELL,
  ["minM: [-1, -1, 0]", "minM: [-1, -1, -1]"],
  [HOME, "home: [1.9, 0, 0] #!"],
);

test.each([
  ["forearm and table: 97.8 mm deep, the clearance is 10.0 mm. Move home clear", ON_THE_TABLE],
  ["Move home out of the keep-out volume.", marked(CELL, [HOME, "home: [-1, 0, 0]"])],
  [
    "tip would be 200.0 mm beyond the workspace's max z.",
    marked(CELL, ["[1, 1, 1]", "[1, 1, 0.5]"], [HOME, "home: [0, 0, 0]"]),
  ],
  ["list the two in robot.mayTouch", marked(CELL, ["world:", "world:\n  selfClearanceM: 0.5"], [HOME, HOME])],
])("home must be clear: %s", (wording, text) => expectProblem(text, wording));

test("home may be in collision when it is the taught rest pose", async () => {
  const { robot } = await loadCell(
    writeCell(edited(ON_THE_TABLE, ["  home:", "  rest: [1.9, 0, 0]\n  home:"])),
  );
  expect(robot.home).toEqual([1.9, 0, 0]);
});
