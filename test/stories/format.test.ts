import { copyFile, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { FAULTS, findStory, InputError, readyStories, runStory } from "../../dist/src/index.js";
import { scratchFolder } from "./play.ts";

const stories = await readyStories();

async function saved(name: string, text: string) {
  const file = join(await scratchFolder(), name);
  await writeFile(file, text);
  return file;
}

describe("the ready stories", () => {
  test("are plain data with names of their own", () => {
    expect(JSON.parse(JSON.stringify(stories))).toStrictEqual(stories);
    expect(new Set(stories.map(({ name }) => name)).size).toBe(stories.length);
  });

  test("show every kind of fault, and the manual lists each", async () => {
    const shown = new Set(stories.flatMap(({ faults = [] }) => faults.map((spec) => spec.split(/[=@]/)[0])));
    expect([...shown].sort()).toEqual(Object.keys(FAULTS).sort());
    const page = await readFile("docs/stories.md", "utf8");
    for (const kind of shown) expect(page).toContain(`\n| \`${kind}\` `);
  });
});

describe("story files", () => {
  test("a story saved as JSON plays the same", async () => {
    const story = await findStory("take-over-and-jog");
    const copy = await findStory(await saved("story.json", JSON.stringify(story)));
    expect((await runStory(copy)).summary.commandHash).toBe((await runStory(story)).summary.commandHash);
  });

  test("the manual's example passes", async () => {
    const [, example] = /```yaml\n(.*?)```/s.exec(await readFile("docs/stories.md", "utf8"));
    expect((await runStory(await findStory(await saved("story.yaml", example)))).failures).toEqual([]);
  });

  test("a cell's path starts from the story's folder", async () => {
    const overrides = { robot: { model: resolve("cells/models/bare/robot.xml") } };
    const file = await saved(
      "story.json",
      JSON.stringify({ ...(await findStory("abort")), cell: "mine.yaml", overrides }),
    );
    await copyFile("cells/follow.yaml", join(file, "../mine.yaml"));
    expect((await runStory(await findStory(file))).passed).toBe(true);
  });

  const start = "name: a\ndescription: b\ncell: follow\ndurationS: 1\n";
  test.each([
    ["version: 1\nexpect: { outcome: held }\nfalts: []", /story.yaml:7:1: .*Did you mean "faults"/],
    ["version: 1\nexpect: { outcome: helt }", /story.yaml:6:20: expect.outcome: .*held/],
    ["version: 1\nexpect: { outcome: held, reasons: [STALE_ACTON] }", /STALE_ACTION/],
    ["version: 1\nexpect: { outcome: held }\ninputs: [{ at: 1, do: jump }]", /story.yaml:7:\d+: inputs\[0\]/],
    ...["type: fault", "type: trip", "type: chunk.refused, actionsRemain: false"].map((event) => [
      `version: 1\nexpect: { outcome: held }\ninputs: [{ at: 1, do: event, event: { ${event}, reason: QUEUE_DRY } }]`,
      /story.yaml:7:\d+: inputs\[0\].event.reason: .*only a note/,
    ]),
    ["version: 2\nexpect: { outcome: held }", /story.yaml:5:10: version/],
    ["version: 1", /expect: this key is missing/],
  ])("a mistake is placed and explained: %j", async (text, message) => {
    const error = await findStory(await saved("story.yaml", start + text)).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
  });

  test("a misspelt name gets a suggestion", async () => {
    await expect(findStory("estop-in-contcat")).rejects.toThrow('Did you mean "estop-in-contact"?');
  });
});

describe("a story fails", async () => {
  const base = { ...(await findStory("follow")), durationS: 0.6 };
  const c1 = { chunkId: "C1", verdict: "accepted" };
  test.each([
    [{ outcome: "held" }, "outcome: expected held, found running."],
    [{ cause: "LOG_LOST" }, "cause: expected LOG_LOST, found none."],
    [{ inserted: false }, "inserted: expected false, found no hole."],
    [{ reasons: ["NON_FINITE"] }, "reasons: expected NON_FINITE"],
    [{ messages: ["nonsense"] }, 'messages: none has "nonsense".'],
    [{ holders: ["task"] }, "holders: expected [task], found [proposer]."],
    [{ states: { task: ["follow", "VALIDATE"] } }, "states.task: expected"],
    [{ never: ["follow"] }, "never: task entered follow"],
    [{ chunks: [c1, c1] }, "C1: expected a verdict, found none."],
    [{ chunks: [{ ...c1, verdict: "rejected" }] }, "C1 verdict"],
    [{ chunks: [{ ...c1, reasons: ["REORDERED"] }] }, "C1 reasons"],
    [{ chunks: [{ ...c1, binding: "KEEP_OUT" }] }, "C1 binding"],
    [{ chunks: [{ ...c1, bent: true }] }, "C1 bent"],
    [{ chunks: [{ ...c1, sent: false }] }, "C1 sent"],
    [{ spans: [{ at: 0.5, commands: "still" }] }, "spans[0] at 500 ms: expected still, found moving."],
    [{ spans: [{ at: 0.5, holder: "NONE" }] }, "expected NONE, found proposer."],
    [{ spans: [{ at: 0.5, binding: "KEEP_OUT" }] }, "no command was bound by KEEP_OUT."],
    [{ spans: [{ at: "E_STOP" }] }, "the run never got there."],
    [{ endsAt: { q: [1], within: 0.1 } }, "endsAt: expected"],
    [{ toolEndsIn: { minM: [0, 0, 0], maxM: [1, 1, 0.1] } }, "toolEndsIn: expected"],
  ])("on %j", async (wrong, failure) => {
    const { passed, failures } = await runStory({ ...base, expect: { outcome: "running", ...wrong } });
    expect({ passed, failures }).toEqual({ passed: false, failures: [expect.stringContaining(failure)] });
  });

  test("on a reason that must not appear", async () => {
    const story = { ...base, faults: ["nan"], expect: { outcome: "running", without: ["NON_FINITE"] } };
    expect((await runStory(story)).failures).toEqual(["without: NON_FINITE appeared."]);
  });

  test("when an input's moment never comes", async () => {
    const story = { ...base, inputs: [{ at: "E_STOP", do: "reset" }], expect: { outcome: "running" } };
    expect((await runStory(story)).failures).toEqual(["inputs: the moment for reset at E_STOP never came."]);
  });
});
