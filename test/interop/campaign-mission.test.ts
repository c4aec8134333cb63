import { expect, it } from "vitest";
import { makeKit } from "../../dist/src/campaign/make-kit.js";
import { checkCampaignOptions } from "../../dist/src/campaign/options.js";
import { playRun } from "../../dist/src/campaign/play-run.js";
import { storyOf } from "../../dist/src/campaign/story-of.js";

const kit = await makeKit(checkCampaignOptions({ cells: ["deliver"] }));
const stories = Array.from({ length: 400 }, (_, index) => storyOf(kit, index));
const shareWith = (kind) =>
  stories.filter(({ faults }) => faults.some((spec) => kind.test(spec))).length / stories.length;

it.each([
  /^base-ack/,
  /heartbeat/,
  /^cancel/,
  /^estop/,
  /^object-stuck/,
  /^object-dropped/,
  /^object-hidden/,
  /^look-alike/,
])("a campaign of missions draws %s often", (kind) => expect(shareWith(kind)).toBeGreaterThan(0.05));

it("its person jogs the base", () => {
  expect(stories.flatMap(({ inputs }) => inputs.map((input) => input.do))).toContain("jogBase");
});

it.each([
  [[], { outcome: "succeeded", success: true, inserted: true }],
  [["object-stuck"], { outcome: "recover_required", success: false, inserted: false }],
])("judges a mission with faults %j by the simulator's truth", async (faults, expected) => {
  const variants = kit.plan.variants.map((variant) => ({ ...variant, course: null }));
  const result = await playRun({ ...kit, plan: { ...kit.plan, faults, variants } }, 0);
  expect(result).toMatchObject({ ...expected, problems: [] });
});
