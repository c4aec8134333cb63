import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { createRuntime, loadCell, policyAt, simulate, standIn } from "../../dist/src/index.js";

const scratch = mkdtempSync(join(tmpdir(), "reins-shadow-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const cell = await loadCell("follow", { overrides: { robot: { rateHz: 200 } } });

async function run(shadow, more = {}) {
  const runtime = await createRuntime({
    cell,
    robot: await simulate(cell),
    policy: standIn(cell),
    shadow,
    ...more,
  });
  return runtime.run({ durationS: 2.5 });
}
const alone = await run(undefined);
const holding = ({ q }) => Array.from({ length: 30 }, () => [...q]);

describe.concurrent("a shadow", () => {
  const spoil = (value) => {
    if (typeof value !== "object" || value === null) return;
    for (const key of Object.keys(value)) {
      if (typeof value[key] === "number") value[key] = Number.NaN;
      else spoil(value[key]);
    }
  };
  it.for([
    ["sends NaN", ({ q }) => [q.map(() => Number.NaN)], "NON_FINITE"],
    ["sends text", () => "hello", "POLICY_ERROR"],
    ["throws", () => Promise.reject(new Error("out of memory")), "POLICY_ERROR"],
    ["spoils its observation", (seen) => spoil(seen) ?? [seen.q], "NON_FINITE"],
    ["is absent", { connect: () => Promise.reject(new Error("nobody")), infer: holding }, "POLICY_LOST"],
    ["hangs", () => new Promise(() => {}), "POLICY_TIMEOUT"],
  ] as const)("that %s changes no command", async ([, candidate, code], { expect }) => {
    const { shadow, ...summary } = await run(candidate);
    expect(summary).toEqual(alone);
    expect({ ...shadow.failures, ...shadow.cards[0].candidate.rejections }).toHaveProperty(code);
  });

  it("is compared with the approved policy, in the summary and beside the record", async ({ expect }) => {
    const record = join(scratch, "twin");
    const summary = await run(standIn(cell), { record });
    const [{ candidate, approved, distance }] = summary.shadow.cards;
    expect(summary.commandHash).toBe(alone.commandHash);
    expect(candidate.proposals).toBe(summary.shadow.asked);
    expect(candidate.rejections).toEqual({});
    expect(approved.proposals).toBeGreaterThan(1);
    // The same script with the same seed gives the same actions.
    expect(distance).toMatchObject({ count: approved.proposals, max: 0 });
    expect(JSON.parse(readFileSync(join(record, "summary.json"), "utf8"))).toEqual(summary);
    const [head, ...lines] = readFileSync(summary.shadow.file, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(head).toMatchObject({ version: 1, cellHash: cell.hash });
    expect(lines).toHaveLength(candidate.proposals + approved.proposals);
  });

  it("that is too fast is slowed, and one that is late is stale", async ({ expect }) => {
    // 0.8 rad at 6 rad/s takes 133 ms, and at the limit of 2 rad/s at least 400 ms.
    const dash = ({ q }) =>
      Array.from({ length: 20 }, (_, at) => q.with(0, q[0] + 0.2 * Math.min(at + 1, 4)));
    const late = { simulated: true, infer: (seen) => ({ actions: holding(seen), latencyMs: 1200 }) };
    const [fast, slow] = (await Promise.all([run(dash), run(late)])).map(({ shadow }) => shadow.cards[0]);
    expect(fast.candidate.slowedByMs.p50).toBeGreaterThan(200);
    expect(fast.distance.max).toBeGreaterThan(0.3);
    expect(slow.candidate.rejections).toEqual({ STALE_OBSERVATION: slow.candidate.proposals });
    expect([slow.candidate.budget.passed, slow.approved.budget.passed]).toEqual([false, true]);
  });
});

it("refuses a shadow that shares the approved policy's state", async () => {
  const policy = standIn(cell);
  await expect(run(policy, { policy })).rejects.toThrow(/approved policy itself/);
  const [a, b] = ["lerobot://localhost", "lerobot://127.0.0.1:8080"].map((url) => policyAt(url, cell));
  await expect(run(a, { policy: b })).rejects.toThrow(/start a second one/);
});
