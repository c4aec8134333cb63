import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { findStory, InputError, loadCell, replay, runStory, verify } from "../../src/index.ts";
import { reins, scratch } from "../cli/reins.ts";
import { expectCaught } from "./planted.ts";

const follow = await loadCell("follow");

it("passes the follow cell, and says what it saw and what it abstracts", async () => {
  const { code, stdout } = await reins("verify", "follow");
  expect(stdout).toMatch(/Abstraction:.*acknowledgement may be lost.*passed: [\d,]+ states/s);
  expect(code).toBe(0);
});

it("reads incomplete at a bound, with no property passed", async () => {
  const { code, stdout } = await reins("verify", "--max-states", "100", "--json");
  const { result, properties } = JSON.parse(stdout);
  expect([code, result]).toEqual([1, "incomplete"]);
  expect(new Set(properties.map((one) => one.result))).toEqual(new Set(["unknown"]));
});

it.each([{ skill: "folow" }, { maxStates: 0 }, { maxstates: 1 }])("refuses %o", async (options) => {
  await expect(verify(follow, options)).rejects.toThrow(InputError);
});

it("refuses a card with more guards than it can try", async () => {
  const until = Array.from({ length: 12 }, (_, index) => `guard${index}`);
  const guards = Object.fromEntries(until.map((name) => [name, () => true]));
  const skills = { many: { version: "1.0.0", cards: [{ name: "wait", until }] } };
  const cell = await loadCell("follow", { extension: { name: "many", version: "1.0.0", guards, skills } });
  await expect(verify(cell, { skill: "many" })).rejects.toThrow(/"wait" depends on 12 guards/);
});

it("tells a shortest counterexample with the real stop input and a person's real requests", async () => {
  const { steps, story } = await expectCaught("a reset while the stop is on");
  expect(steps).toEqual([
    "trip reason: EXTERNAL_STOP",
    "person: reset",
    expect.stringMatching(/resume|takeOver/),
  ]);
  expect(story.faults).toEqual(["estop@0.02"]);
  expect(story.inputs.map((input) => input.do)).toEqual(["reset", expect.stringMatching(/resume|takeOver/)]);
});

it("catches success on unknown", () => expectCaught("success on unknown"));

it("records a story's scripted events, so that they replay", async () => {
  const { story } = await expectCaught("a proposer that never hears of a revocation");
  const record = join(scratch, "scripted");
  const { summary, failures } = await runStory(
    { ...story, expect: { ...story.expect, holders: ["proposer"] } },
    { record },
  );
  expect(failures).toEqual([]);
  expect(await replay(record)).toMatchObject({ matches: true, commandHash: summary.commandHash });
});

it("saves the counterexample of a user's cell as a story that plays", async () => {
  const cells = join(import.meta.dirname, "../../cells");
  const text = readFileSync(join(cells, "follow.yaml"), "utf8").replace("models/", `${cells}/models/`);
  const skill = "{ version: 1.0.0, preconditions: [atRest, not atRest], cards: [{ name: drive }] }";
  writeFileSync(join(scratch, "never.yaml"), `${text}skills: { never: ${skill} }`);
  mkdirSync(join(scratch, "found"));
  const found = await reins("verify", "never.yaml", "--out", "found/story.yaml");
  expect([found.code, found.stdout]).toEqual([1, expect.stringContaining("reins story found/story.yaml")]);
  const { failures } = await runStory(await findStory(join(scratch, "found/story.yaml")));
  expect(failures).toEqual([expect.stringContaining("recovery was broken")]);
});

it("refuses a story that expects neither an outcome nor a promise", async () => {
  const story = { version: 1, name: "empty", description: "x", cell: "follow", durationS: 1, expect: {} };
  await expect(runStory(story)).rejects.toThrow(/expect: .*`outcome`, or some `promises`/);
});
