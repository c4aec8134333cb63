import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { applyOverrides } from "../../src/cell/data.ts";
import { changedParts, loadCell, readPromotion, writePromotion } from "../../src/index.ts";
import { PARTS } from "../../src/trial/parts.ts";
import { follow, newFolder, promotionOf, tupleFor } from "./desk.ts";

const camera = { maxAgeMs: 100, calibration: "k", size: [8, 8] };
const insert = { ...(await loadCell("insert")), cameras: { top: camera, wrist: camera } };
const [skill] = Object.keys(insert.skills);
const changedBy = (change) => changedParts(tupleFor(insert), tupleFor(applyOverrides(insert, change)));

it("ignores comments, key order, where the files lie and the simulation", async () => {
  const original = await loadCell("follow");
  const settings = parse(readFileSync(join(original.folder, "follow.yaml"), "utf8"));
  const reversed = (map) => Object.fromEntries(Object.entries(map).reverse());
  const robot = reversed({ ...settings.robot, model: join(original.folder, settings.robot.model) });
  const simulated = { simulation: { servo: { lagMs: 30 } }, policy: { standIn: { noise: 0 } } };
  const file = join(newFolder(), "cell.yaml");
  writeFileSync(file, `# A comment\n${stringify(reversed({ ...settings, robot, ...simulated }))}`);
  expect(tupleFor(await loadCell(file))).toEqual(tupleFor(original));
});

function* leaves(value, path = []) {
  if (typeof value !== "object" || value === null) yield path;
  else for (const [key, inner] of Object.entries(value)) yield* leaves(inner, [...path, key]);
}

it("puts every other setting in exactly one part", () => {
  const cell = structuredClone({ ...insert, model: { tool: insert.model.tool } });
  const before = tupleFor(cell);
  const outside = /^(hash|folder|simulation|bringup|policy\.standIn|robot\.model)(\.|$)/;
  const paths = [...leaves(cell)].filter((path) => path.at(-1) === "0" || !/^\d+$/.test(path.at(-1)));
  const ofOtherSkill = (path) => path[0] === "skills" && path[1] !== skill;
  expect(paths.length).toBeGreaterThan(200);
  for (const path of paths) {
    const [parent, key] = [path.slice(0, -1).reduce((value, step) => value[step], cell), path.at(-1)];
    const was = parent[key];
    parent[key] = was === null ? { name: "x" } : `${was}x`;
    const wanted = outside.test(path.join(".")) || ofOtherSkill(path) ? 0 : 1;
    expect(changedParts(before, tupleFor(cell)), path.join(".")).toHaveLength(wanted);
    parent[key] = was;
  }
});

it("names the part that changed", () => {
  const changes = {
    checkpoint: { policy: { lerobot: { checkpoint: "other" } } },
    skill: { skills: { [skill]: { version: "9.0.0" } } },
    cameras: { cameras: { top: { size: [4, 4] } } },
    calibration: { cameras: { top: { calibration: "new" } } },
    normalisation: { actions: { unit: "deg" } },
    actionContract: { actions: { anchor: "velocity" } },
    modeAndRate: { robot: { rateHz: 50 } },
    driver: { robot: { lagMs: 1 } },
    watermarks: { chunks: { playFirst: 3 } },
    ageLimits: { chunks: { maxActionAgeMs: 9 } },
    replacementRule: { chunks: { merge: "blend" } },
    divergenceRule: { chunks: { maxSpliceGap: 9 } },
    limits: { world: { clearanceM: 0 } },
    fallbackTable: { recovery: { maxReplans: 99 } },
    evaluators: { skills: { [skill]: { failure: ["gripped"] } } },
    prompt: { skills: { [skill]: { prompt: "other" } } },
    tuning: { chunks: { blendWeight: 0.1 } },
  };
  for (const part of PARTS) expect(changedBy(changes[part])).toEqual([part]);
  const swapped = { ...insert, cameras: { wrist: camera, top: camera } };
  expect(changedParts(tupleFor(insert), tupleFor(swapped))).toEqual(["cameras"]);
  expect(changedParts(tupleFor(insert), tupleFor(insert, "B", "other"))).toEqual(["checkpoint", "driver"]);
});

it("reads back a promotion, and refuses one that is newer or contradicts itself", async () => {
  const file = join(newFolder(), "promotion.json");
  const promotion = promotionOf(follow, "A", { replay: "failed" });
  await writePromotion(file, promotion);
  expect(await readPromotion(file)).toEqual(promotion);
  writeFileSync(file, JSON.stringify({ ...promotion, version: 2 }));
  await expect(readPromotion(file)).rejects.toThrow(/reads only version 1/);
  writeFileSync(file, JSON.stringify(promotion).replace('"failed"', '"passed"'));
  await expect(readPromotion(file)).rejects.toThrow(/stages\.2: its status is not that of its checks/);
});
