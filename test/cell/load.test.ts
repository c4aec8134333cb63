import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import type { Extension } from "../../actors/task/guards.ts";
import { readyCells } from "../../src/cell/find-cell.ts";
import { loadCell } from "../../src/cell/load-cell.ts";
import { cellJsonSchema, everyKey } from "../../src/cell/schema/outline.ts";
import { CELL, edited, load, MODEL, refusalOf, root, writeCell } from "./fixture.ts";

const HOST: Extension = {
  name: "host",
  version: "1.0.0",
  guards: { doorShut: () => true },
  skills: { wait: { version: "1.0.0", cards: [{ name: "wait", until: ["doorShut"] }] } },
};
const OWN_SKILL = `${CELL}skills:\n  own: { version: 1.0.0, cards: [{ name: go }] }\n`;

describe("finding a cell", () => {
  test("every ready cell loads by its name, and insert is the default", async () => {
    const names = await readyCells();
    expect(names).toEqual(expect.arrayContaining(["follow", "insert"]));
    for (const name of names) expect((await loadCell(name)).name).toBe(name);
    expect((await loadCell()).name).toBe("insert");
  });

  test("a file hides the ready cell of its name, and a folder does not", async () => {
    const [start, folder] = [process.cwd(), dirname(writeCell(CELL))];
    writeFileSync(join(folder, "follow"), CELL);
    mkdirSync(join(folder, "insert"));
    process.chdir(folder);
    onTestFinished(() => process.chdir(start));
    expect((await loadCell("follow")).name).toBe("bench");
    expect((await loadCell("insert")).name).toBe("insert");
  });

  test("a missing file suggests a ready cell or a neighbour", async () => {
    await expect(loadCell("folow")).rejects.toThrow('folow: there is no such file. Did you mean "follow"?');
    const [line] = await refusalOf(writeCell(CELL).replace(/yaml$/, "yml"));
    expect(line).toContain('cell.yml: there is no such file. Did you mean "cell.yaml"?');
  });

  test("a folder points at the cell inside it", async () => {
    const file = writeCell(CELL);
    await expect(loadCell(dirname(file))).rejects.toThrow(
      `this is a folder. Give a cell file, such as ${file}.`,
    );
    await expect(loadCell(mkdtempSync(join(root, "empty-")))).rejects.toThrow("this is a folder.");
  });
});

describe("the loaded cell", () => {
  test("ranges come from the model, the cell narrows them, and the rest pose widens them", async () => {
    const text = edited(
      CELL,
      ["elbow: {", "elbow: { lower: -1,"],
      ["  home:", "  rest: [2.1, 0, 0]\n  home:"],
    );
    expect((await load(text)).limits).toEqual({
      joints: ["shoulder", "elbow", "grip"],
      lower: [-2, -1, 0],
      upper: [2.1, 2.5, 0.04],
      velocity: [2, 2, 0.1],
      acceleration: [10, 10, 2],
      jerk: [500, 500, 100],
      isGripper: [false, false, true],
    });
  });

  test("it survives JSON unchanged", async () => {
    const cell = await load(edited(CELL, ["home: [0,", "home: [-0.0,"]));
    expect(JSON.parse(JSON.stringify(cell))).toStrictEqual(cell);
  });

  test("overrides merge maps, replace lists and delete with null", async () => {
    const overrides = { robot: { home: [1, 0, 0], rateHz: null }, world: { obstacles: { door: null } } };
    const { robot, world } = await load(CELL, { overrides });
    expect(robot).toMatchObject({ tool: "tip", home: [1, 0, 0], rateHz: 1000 });
    expect(Object.keys(world.obstacles)).toEqual(["table"]);
  });

  test("an override changes one use of an anchor only", async () => {
    const text = edited(
      CELL,
      ["shoulder: {", "shoulder: &arm {"],
      ["elbow: { velocity: 2, acceleration: 10, jerk: 500 }", "elbow: *arm"],
    );
    const { limits } = await load(text, { overrides: { robot: { joints: { elbow: { velocity: 1 } } } } });
    expect(limits.velocity).toEqual([2, 1, 0.1]);
  });

  test("a bad override is not blamed on a line of the file", async () => {
    const overrides = { robot: { rateHz: 1 }, polcy: { replyTimeoutMs: 100 } };
    expect(await refusalOf(writeCell(CELL), { overrides })).toEqual([
      'cell.yaml: polcy (from the overrides): unknown key "polcy". Did you mean "policy"?',
      "cell.yaml: robot.rateHz (from the overrides): 1 is too small. Make it at least 5.",
    ]);
  });
});

describe("an extension", () => {
  test("its skills come first, and its guards can be named", async () => {
    const cell = await load(OWN_SKILL.replace("go }", "go, while: [not doorShut] }"), { extension: HOST });
    expect(Object.keys(cell.skills)).toEqual(["wait", "own"]);
    expect(cell.extension).toEqual({ name: "host", version: "1.0.0", guards: ["doorShut"] });
  });

  test("its skill replaces the file's of the same name", async () => {
    const { skills } = await load(OWN_SKILL.replace("own:", "wait:"), { extension: HOST });
    expect(skills.wait.cards[0].name).toBe("wait");
  });

  test("a mistake in its skill is laid at its door", async () => {
    const [line] = await refusalOf(writeCell(CELL), {
      extension: { ...HOST, guards: { doorShot: () => true } },
    });
    expect(line).toBe(
      'cell.yaml: skills.wait.cards[0].until[0] (from the extension "host"): there is no guard "doorShut". Did you mean "doorShot"?',
    );
  });

  test("it needs a version, and cannot shadow a built-in guard", async () => {
    const extension = { name: "host", version: "", guards: { seated: () => true } };
    expect(await refusalOf(writeCell(CELL), { extension })).toEqual([
      expect.stringContaining("extension.version: it is missing"),
      "extension.guards.seated: a built-in guard has this name. Rename yours.",
    ]);
  });
});

describe("the hash", async () => {
  const { hash } = await load(CELL);
  const { robot, ...others } = parse(CELL);

  test.each([
    ["another folder", CELL],
    ["comments", `# A note.\n${CELL}# Another.`],
    ["key order", stringify({ robot: Object.fromEntries(Object.entries(robot).reverse()), ...others })],
    ["JSON", JSON.stringify(parse(CELL))],
    ["a default written out", edited(CELL, ["  tool:", "  lagMs: 5e1\n  tool:"])],
    ["the model's path", edited(CELL, ["arm.xml", "./arm.xml"])],
    ["a byte-order mark and Windows line ends", `\ufeff${CELL.replaceAll("\n", "\r\n")}`],
    ["lone carriage returns", `# A note.\n${CELL}`.replaceAll("\n", "\r")],
    [
      "a merge key",
      edited(
        CELL,
        ["shoulder: {", "shoulder: &arm {"],
        ["elbow: { velocity: 2, acceleration: 10,", "elbow: { <<: *arm,"],
      ),
    ],
  ])("ignores %s", async (_, text) => {
    expect((await load(text)).hash).toBe(hash);
  });

  test("ignores how an accent in the name is encoded", async () => {
    const [joined, apart] = await Promise.all(
      ["b\u00e9", "be\u0301"].map((name) => load(edited(CELL, ["bench", name]))),
    );
    expect(joined.hash).toBe(apart.hash);
  });

  test("follows a limit, the joints' order, the model and the extension's version", async () => {
    const swapped = edited(CELL, ["elbow:", "first:"], ["shoulder:", "elbow:"], ["first:", "shoulder:"]);
    const cells = await Promise.all([
      load(edited(CELL, ["jerk: 500", "jerk: 501"])),
      load(swapped),
      loadCell(writeCell(CELL, edited(MODEL, ['size="0.005"', 'size="0.006"']))),
      load(CELL, { extension: { name: "host", version: "1" } }),
      load(CELL, { extension: { name: "host", version: "2" } }),
    ]);
    expect(new Set([hash, ...cells.map((cell) => cell.hash)]).size).toBe(6);
    expect(cells[1].model.joints.map(({ name }) => name)).toEqual(["elbow", "shoulder", "grip"]);
  });
});

test("the JSON Schema asks only for keys that have no default", () => {
  expect(cellJsonSchema()).toMatchObject({
    required: ["version", "name", "robot"],
    additionalProperties: false,
  });
});

describe("the page on cell files", () => {
  const page = readFileSync(new URL("../../docs/cells.md", import.meta.url), "utf8");

  // By the path of the key. The first match counts.
  const OWN_PAGES = [
    [/^bringup\./, "bringup"],
    [/(^|\.)actions\.|^observation\./, "actions"],
    [/^mission\.basin|\.approachM$|^base\.(slip|body$)/, "basin"],
    [/^base($|\.(?!body\.))/, "base"],
    [/^base\.(?!body\.)/, "base"],
    [/^mission\.(?!.*\.touch)/, "missions"],
    [/^cameras\b.*\./, "cameras"],
    [/^episodes\./, "episodes"],
    [/^policy\.(lerobot|openvla)\./, "policy-servers"],
    [/^contact\.(wrench\.|monitor)/, "wrench"],
    [/^contact\.(controller|demand|admittance|impedance|force|hybrid)|\.press\./, "controllers"],
    [/^contact\.|\.insertion\./, "contact"],
    [/^simulation\.(?!obstacles\.)/, "simulator"],
  ];

  test("names every key, or the key's own page does", () => {
    const missing = [...everyKey(cellJsonSchema())].flatMap(({ key, home }) => {
      const path = home ? `${home}.${key}` : key;
      const name = OWN_PAGES.find(([paths]) => paths.test(path))?.[1] ?? "cells";
      const text = readFileSync(new URL(`../../docs/${name}.md`, import.meta.url), "utf8");
      return new RegExp(`[\`.]${key}(\`|\\.[\\w\`])`).test(text) ? [] : [`${name}.md: ${path}`];
    });
    expect(missing).toEqual([]);
  });

  test("opens with an example that loads", async () => {
    const [, example] = page.split(/```(?:yaml)?/);
    expect((await load(example)).limits.joints).toEqual(["shoulder", "elbow"]);
  });
});
