import { readFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { Basin } from "../../dist/actors/basin/basin.js";
import { drawBasins, loadCell, surveyBasins } from "../../dist/src/index.js";
import { reins, scratch } from "../cli/reins.ts";

const cell = await loadCell("deliver");
const survey = surveyBasins(cell);

test("the picture in the docs is today's", async () => {
  await expect(drawBasins(survey)).toMatchFileSnapshot("../../docs/basin.svg");
});

test("navigation's tolerance is wider than each basin, at every yaw", () => {
  const { dxM, dyM, navigation, stations } = survey;
  expect(navigation).toEqual({ toleranceM: 0.15, toleranceRad: 0.25 });
  expect(stations.map(({ station, holdsStation }) => [station, holdsStation])).toEqual([
    ["pick", true],
    ["place", true],
  ]);
  for (const { cells } of stations.flatMap(({ slices }) => slices)) {
    const tolerated = cells.flatMap((row, i) => row.filter((_, j) => Math.hypot(dxM[i], dyM[j]) <= 0.15));
    expect(tolerated.some((verdict) => verdict !== "inside")).toBe(true);
  }
});

test("the cells that are drawn inside are those that a run accepts", () => {
  const [x, y, yaw] = cell.mission.stations.place.pose;
  const basin = new Basin(cell, "place");
  const { dyawRad, cells } = survey.stations[1].slices[2];
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
  const accepted = survey.dxM.map((dx) =>
    survey.dyM.map((dy) => basin.contains([x + cos * dx - sin * dy, y + sin * dx + cos * dy, yaw + dyawRad])),
  );
  expect(accepted).toEqual(cells.map((row) => row.map((verdict) => verdict === "inside")));
});

test("a cell's name stays text in the picture", async () => {
  const svg = drawBasins({ ...survey, cell: "<b>&" });
  expect(svg).not.toContain("<b>");
  expect((await sharp(Buffer.from(svg)).metadata()).format).toBe("svg");
});

test("reins basin writes the picture and the survey", async () => {
  const { code, stdout } = await reins("basin", "deliver", "--out", "basin.svg", "--json");
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toEqual(survey);
  expect(readFileSync(join(scratch, "basin.svg"), "utf8")).toBe(drawBasins(survey));
});

test.each([
  [["follow"], "has no stations"],
  [["deliver", "--out", "basin.png"], "ends in .svg"],
])("reins basin %j is refused", async (args, wording) => {
  expect(await reins("basin", ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(wording) });
});
