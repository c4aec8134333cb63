import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import {
  compare,
  findStory,
  loadCell,
  replay,
  runCampaign,
  runStory,
  validate,
} from "../../dist/src/index.js";
import { pairOf } from "../../src/validate/pairs.ts";
import { resultsIn } from "../campaign/results.ts";
import { reins, scratch } from "../cli/reins.ts";

let count = 0;
const out = () => join(scratch, `out-${count++}`);
const failed = ({ checks }) => checks.filter(({ passed }) => !passed);
const failures = ({ gates }) => gates.flatMap(failed).map(({ name, detail }) => `${name}: ${detail}`);

// The strokes take three quarters of a wipe, and each defect below shows without them.
const PRESS_ONLY = { "skills.wipe.cards": (await loadCell("wipe")).skills.wipe.cards.slice(0, 3) };

describe("the validation gates", { timeout: 240_000 }, () => {
  it("pass wipe, with traces that replay, new seeds for gate 6, and a page that needs no network", {
    tags: "long",
  }, async () => {
    const folder = out();
    const { code, stdout } = await reins("validate", "wipe", "--runs", "2", "--out", folder, "--json");
    const result = JSON.parse(stdout);
    expect(failures(result)).toEqual([]);
    expect([code, result.gates.map(({ gate, verdict }) => gate + verdict).join()]).toEqual([
      0,
      "1PASS,2PASS,3PASS,4PASS,5PASS,6PASS",
    ]);
    expect(JSON.parse(readFileSync(join(folder, "validation.json"), "utf8"))).toEqual(result);
    expect(result.gates.map(({ seeds }) => seeds)).toEqual([[0], [0], [0], [0], [0], [1, 2]]);
    expect(new Set(result.gates[4].checks.map(({ name }) => name.split(" ")[0]))).toEqual(
      new Set(["gain", "stiffness", "delay", "filter", "offset"]),
    );
    expect(Number(result.gates[1].checks[2].detail.match(/saturated for (\d+)/)[1])).toBeGreaterThanOrEqual(
      100,
    );
    for (const { checks } of result.gates) expect(checks.some(({ trace }) => trace)).toBe(true);
    const trace = join(folder, result.gates[3].checks[0].trace);
    const { summary } = await runStory(await findStory(join(trace, "story.yaml")));
    expect(await replay(trace)).toMatchObject({ matches: true, commandHash: summary.commandHash });
    const page = readFileSync(result.report, "utf8");
    expect(page).toContain("<polyline");
    expect(page).not.toMatch(/<script|https?:|NaN/);

    expect(await validate({ cell: "wipe", runs: 2, out: folder })).toEqual(result);
    expect(resultsIn(folder)).toHaveLength(JSON.parse(readFileSync(join(folder, "plan.json"), "utf8")).runs);
  });

  it("pass insert under impedance in free space and in soft contact", async () => {
    const set = { "contact.controller": "impedance" };
    expect(failures(await validate({ set, gates: [1, 2, 3], out: out() }))).toEqual([]);
  });

  it.each([
    [
      1,
      "a sensor of the wrong sign",
      { faults: ["wrong-normal@CONTACT"] },
      /frames and units: .* 1[78]\d\.\d° off/,
    ],
    [
      2,
      "a touch threshold inside the noise",
      { set: { "contact.touch.forceN": 0.01 } },
      /controller on: .*did not reach/,
    ],
    [3, "a skill that may not retreat", { set: { "skills.wipe.fallbacks": [] } }, /retreat: .*still presses/],
    [
      4,
      "an age limit that hides a dead sensor",
      { set: { "contact.wrench.maxAgeMs": 900 } },
      /stale-wrench@\w+: .*(over the limit|must be STALE_WRENCH)/,
    ],
    [
      5,
      "a force limit with no margin",
      { set: { "contact.maxForceN": 11 } },
      /stiffness 200 kN\/m: .*over the limit/,
    ],
    [
      6,
      "a plate beyond the arm's yield",
      { set: { "simulation.surface.errorM": 0.05 }, runs: 3 },
      /success: [012] of 3/,
    ],
  ])("gate %i says NO-GO to %s", async (gate, _, defect, complaint) => {
    const set = { ...PRESS_ONLY, ...defect.set };
    const result = await validate({ cell: "wipe", gates: [gate], out: out(), ...defect, set });
    expect([result.passed, result.gates[0].verdict]).toEqual([false, "NO-GO"]);
    expect(failures(result).join("\n")).toMatch(complaint);
    for (const { trace } of failed(result.gates[0]))
      expect(existsSync(join(result.folder, trace, "record.mcap"))).toBe(true);
  });

  it("never pass a gate that was interrupted", async () => {
    const result = await validate({ cell: "wipe", gates: [1], out: out(), signal: AbortSignal.abort() });
    expect(result).toMatchObject({ passed: false, complete: false, gates: [{ verdict: "NO-GO" }] });
  });

  it.each([
    [["validate", "follow"], /no CONTACT card/],
    [["validate", "--gate", "7"], /from 1 to 6/],
    [["validate", "--set", "contact.maxForce=3"], /maxForceN/],
    [["compare", "--param", "contact.controller=guarded"], /at least two/],
  ])("refuse %j", async (args, message) => {
    expect(await reins(...args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  });
});

describe("on the same seeds", { timeout: 120_000, tags: "long" }, () => {
  it("a comparison gives each seed's ratio of peak force, and calls a mixed result a trade-off", async () => {
    const values = ["guarded", "admittance"];
    const result = await compare({ param: "contact.controller", values, runs: 5, seed: 1, out: out() });
    const peaksN = resultsIn(result.folder).map(({ contact }) => contact.peakForceN);
    const ratios = [0, 2, 4, 6, 8].map((index) => peaksN[index + 1] / peaksN[index]);
    const [pair] = result.pairs;
    expect(resultsIn(result.folder).map(({ seed }) => seed)).toEqual([1, 1, 2, 2, 3, 3, 4, 4, 5, 5]);
    expect(pair.peakForceRatio.worst).toBe(Math.max(...ratios));
    expect(pair.peakForceRatio.mean).toBeLessThan(0.75);
    expect(pair).toMatchObject({ seeds: 5, verdict: "trade-off" });
    expect([pair.better, pair.worse]).toEqual([
      expect.arrayContaining(["peakForceN"]),
      expect.arrayContaining(["rmsErrorMm"]),
    ]);

    const page = readFileSync(result.report, "utf8");
    expect(page).toContain("Difference from guarded");
    expect(page).toMatch(/>limit \d+</);
    // Only the force in time is a curve, one for each value.
    expect(page.match(/<polyline/g)).toHaveLength(2);

    const [run] = resultsIn(result.folder);
    const side = (seeds, peakForceN) =>
      Array.from({ length: seeds }, (_, seed) => ({ ...run, seed, contact: { ...run.contact, peakForceN } }));
    expect([9, 10].map((seeds) => pairOf("soft", side(seeds, 5), side(seeds, 9)).verdict)).toEqual([
      "too few seeds",
      "better",
    ]);
  });

  it("a campaign counts seated runs by the simulator's truth", async () => {
    const params = { "simulation.holeBlockedShare": [0, 1] };
    const { byParam } = await runCampaign({ params, runs: 2, seed: 7, randomFaults: 0, out: out() });
    expect(
      Object.values(byParam).map(({ seated, falseSuccesses }) => [seated.count, falseSuccesses]),
    ).toEqual([
      [1, 0],
      [0, 0],
    ]);
  });
});
