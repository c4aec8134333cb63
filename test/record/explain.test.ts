import { statSync, truncateSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { REASONS, RESPONSES } from "../../machines/reasons.ts";
import { describeExplanation } from "../../src/record/explain/describe.ts";
import { explainRun } from "../../src/record/explain/explain-run.ts";
import { fallback, reason, record } from "./packets.ts";

const recoveredLoss = [
  reason(100, "POLICY_LOST"),
  fallback(100, "RUNNING", "DEGRADED"),
  fallback(400, "DEGRADED", "VALIDATE"),
  fallback(401, "VALIDATE", "RUNNING"),
];

describe("explain", () => {
  it("names the first cause of the last stop, not a fault recovered from or one that followed", async () => {
    const messages = [
      ...recoveredLoss,
      reason(500, "STALE_ACTION", { response: null }),
      reason(600, "STALE_ACTION", { response: null }),
      reason(1500, "ARM_DISPLACED", { subject: "elbow", value: 0.31, bound: 0.2 }),
      fallback(1500, "RUNNING", "SAFE_HOLD"),
      reason(1700, "EXTERNAL_STOP"),
      fallback(1700, "SAFE_HOLD", "E_STOP"),
    ];
    const explanation = await explainRun(await record(messages, { outcome: "estop" }));
    expect(explanation).toMatchObject({
      cause: { code: "ARM_DISPLACED", t: 1500, card: "reach", response: "SAFE_HOLD" },
      endedIn: { response: "E_STOP" },
      followed: [{ code: "EXTERNAL_STOP" }],
      recovered: [{ code: "POLICY_LOST" }],
      notes: [{ code: "STALE_ACTION", count: 2 }],
      complete: true,
    });
    const text = describeExplanation(explanation);
    expect(text).toMatch(/First cause: ARM_DISPLACED at 1.500 s on card reach/);
    expect(text).toMatch(/Subject: +elbow\n +Value: +0.31\n +Bound: +0.2\n/);
    expect(text).toContain(REASONS.ARM_DISPLACED.advice);
    expect(text).toContain(RESPONSES.E_STOP.recovery);
    expect(text).not.toContain("incomplete");
  });

  it.each(["RECOVERIES_SPENT", "RESUME_WINDOW_PASSED"] as const)(
    "follows %s back to its fault",
    async (code) => {
      const messages = [
        ...recoveredLoss,
        reason(900, "POLICY_TIMEOUT"),
        fallback(900, "RUNNING", "DEGRADED"),
        fallback(3000, "DEGRADED", "SAFE_HOLD"),
        reason(3000, code),
      ];
      expect(await explainRun(await record(messages, { outcome: "held" }))).toMatchObject({
        cause: { code: "POLICY_TIMEOUT", t: 900 },
        endedIn: { response: "SAFE_HOLD" },
        followed: [{ code }],
      });
    },
  );

  it.each([
    ["succeeded", /^The run succeeded\.\n/],
    ["running", /^The run was still following the policy/],
    ["failed", /^The run failed\. The record holds no fault that caused this/],
  ])("gives no cause for a run that recovered and ended as %s", async (outcome, headline) => {
    const explanation = await explainRun(await record(recoveredLoss, { outcome }));
    expect(explanation).toMatchObject({ cause: null, endedIn: null });
    expect(describeExplanation(explanation)).toMatch(headline);
    expect(describeExplanation(explanation)).toMatch(/Recovered from:\n {2}POLICY_LOST at 0.100 s/);
  });

  it("explains what it can of a cut record, and says that it is cut", async () => {
    const file = await record([reason(5, "LOG_LOST"), fallback(5, "RUNNING", "CONTROLLER_STOP")], {
      outcome: "held",
      padding: "x".repeat(100_000),
    });
    truncateSync(file, statSync(file).size - 50_000);
    const explanation = await explainRun(file);
    expect(explanation).toMatchObject({ outcome: null, cause: { code: "LOG_LOST" }, complete: false });
    expect(describeExplanation(explanation)).toMatch(/does not say how the run ended.*is incomplete/s);
  });
});
