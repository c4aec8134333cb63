import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { makeKit } from "../../dist/src/campaign/make-kit.js";
import { checkCampaignOptions } from "../../dist/src/campaign/options.js";
import { estimateOf, Histogram, rateOf } from "../../dist/src/campaign/statistics.js";
import { storyOf } from "../../dist/src/campaign/story-of.js";
import { FAULTS, findStory, replay, runCampaign, runStory } from "../../dist/src/index.js";
import { scratch } from "../cli/reins.ts";
import { resultsIn } from "./results.ts";

describe("a campaign", () => {
  it("resumes after an abort and a torn line, and refuses another plan", async () => {
    const out = join(scratch, "resumed");
    const faults = ["estop@0.05", "nan@9"];
    const params = { name: ["<script>x</script>", "b"] };
    const options = { cells: ["follow"], runs: 6, durationS: 0.1, faults, params, jobs: 1, out };
    const abort = new AbortController();
    const onProgress = ({ done }) => done >= 2 && abort.abort();
    const first = await runCampaign({ ...options, signal: abort.signal, onProgress });
    expect([first.complete, first.passed]).toEqual([false, false]);

    appendFileSync(join(out, "results.jsonl"), '{"version":1,"index":5,"ce');
    const second = await runCampaign(options);
    expect(second).toMatchObject({ passed: true, resumed: first.overall.runs });
    expect(
      resultsIn(out)
        .map(({ index, seed }) => `${index}:${seed}`)
        .join(" "),
    ).toBe("0:0 1:0 2:1 3:1 4:2 5:2");
    expect(second.overall.outcomes.estop.count).toBe(6);
    expect(Object.keys(second.byFault)).toEqual(["estop"]);
    expect(Object.values(second.byParam).map(({ runs }) => runs)).toEqual([3, 3]);
    const page = readFileSync(second.report, "utf8");
    expect(page).toContain("&#60;script&#62;x");
    expect(page).not.toMatch(/<script|https?:/);

    await expect(runCampaign({ ...options, seed: 1 })).rejects.toThrow(/another plan.*seed/);
    writeFileSync(join(out, "results.jsonl"), "{}\n");
    await expect(runCampaign(options)).rejects.toThrow(/results.jsonl:1: /);
  });

  it("keeps a false success as a story and a record", async () => {
    const cards = [{ name: "look", holder: "nobody", until: ["partSeen"], timeoutS: 1 }];
    const overrides = { skills: { insert: { target: { toleranceM: 1, sidewaysM: 1 }, cards } } };
    const result = await runCampaign({ overrides, runs: 1, randomFaults: 0, out: join(scratch, "false") });
    expect([result.passed, result.overall.success.count]).toEqual([false, 0]);
    const [{ story, problems }] = result.failures;
    expect(problems.join()).toContain("false success");
    const [{ commandHash }] = resultsIn(result.folder);
    const played = await runStory(await findStory(join(result.folder, story)));
    expect([played.passed, played.summary.commandHash]).toEqual([false, commandHash]);
    expect((await replay(join(result.folder, story, ".."))).commandHash).toBe(commandHash);
  });

  it.each([
    [{ runs: 0 }, /runs/],
    [{ run: 5 }, /Try runs/],
    [{ faults: ["dely"] }, /Did you mean delay/],
    [{ skill: "nope" }, /no skill "nope"/],
    [{ params: { "robot.rateHzz": [1] } }, /rateHzz/],
    [{ params: { a: Array(300).fill(1) } }, /at most 256/],
    [{ out: import.meta.dirname }, /no campaign/],
  ])("refuses bad options: %#", async (options, message) => {
    const base = { cells: ["follow"], randomFaults: 0, out: join(scratch, "refused") };
    await expect(runCampaign({ ...base, ...options })).rejects.toThrow(message);
  });

  it("draws every fault that applies, some people, and some runs with neither", async () => {
    const kit = await makeKit(checkCampaignOptions({ cells: ["follow"], durationS: 0.2 }));
    const stories = Array.from({ length: 400 }, (_, index) => storyOf(kit, index));
    expect(storyOf(kit, 7)).toEqual(stories[7]);
    expect(new Set(stories.map(({ faults }) => faults.length))).toEqual(new Set([0, 1, 2, 3]));
    const kinds = new Set(stories.flatMap(({ faults }) => faults.map((spec) => spec.split(/[=@]/)[0])));
    const unused = Object.keys(FAULTS).filter((kind) => !kinds.has(kind));
    const needContact =
      /wrench|^(frozen-stamp|hidden-delay|wrong-.*|saturation|controller-crash|base-.*|object-.*|look-alike)$/;
    expect(unused).toEqual(Object.keys(FAULTS).filter((kind) => needContact.test(kind)));
    const acts = new Set(stories.flatMap(({ inputs }) => inputs.map((input) => input.do)));
    expect(acts).toEqual(
      new Set(["hold", "takeOver", "jogJoints", "jogTool", "handBack", "reset", "resume"]),
    );
  });
});

describe("its statistics", () => {
  // Newcombe (1998), "Two-sided confidence intervals for the single proportion", table II.
  it.each([
    [81, 263, 0.2553, 0.3662],
    [0, 20, 0, 0.1611],
    [1, 29, 0.0061, 0.1718],
  ])("gives Wilson's interval for %i of %i", (count, of, low, high) => {
    expect(rateOf(count, of)).toMatchObject({ low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) });
  });

  // Student (1908): the paired differences in hours of sleep, with the interval that R's t.test gives.
  it("gives Student's interval for a mean, and none for one value", () => {
    const [low, high] = [expect.closeTo(0.7001, 3), expect.closeTo(2.4599, 3)];
    expect(estimateOf([1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4])).toMatchObject({ low, high });
    expect(estimateOf([1, 3]).high).toBeCloseTo(2 + 12.706, 2);
    expect(estimateOf([1])).toEqual({ mean: 1, low: null, high: null });
  });

  it("keeps each value in its bin as the bins widen", () => {
    const histogram = new Histogram();
    for (const value of [0.1, 3, 5, 100]) histogram.add(value);
    expect(histogram.bins().filter(({ count }) => count > 0)).toEqual([
      { from: 0, to: 4, count: 2 },
      { from: 4, to: 8, count: 1 },
      { from: 100, to: 104, count: 1 },
    ]);
  });
});
