import { expect, it } from "vitest";
import { OWNERS, REASONS, RESPONSES, severityOf } from "../../machines/reasons.ts";

const codes = (words) => words.split(" ");
const rows = Object.entries(REASONS);

it("gives every reason an owner and a response that exist", () => {
  const known = ["task", "proposer", "feasibility", "contact", "fallback", "safety", "human"];
  expect(OWNERS).toEqual(known);
  const responses = [...Object.keys(RESPONSES), "NOTE"];
  const isSound = ({ owner, response, debounce }) =>
    known.includes(owner) && responses.includes(response) && ["none", "queue"].includes(debounce);
  expect(rows.filter(([, row]) => !isSound(row))).toEqual([]);
});

it.each([
  ["NOTE", 0, "QUEUE_PURGED QUEUE_DRY"],
  ["DEGRADED", 1, "STALE_ACTION LATE_CHUNK REORDERED POLICY_LOST PROPOSER_FAILED"],
  ["REPLAN_OR_RETREAT", 2, "POSITION_LIMIT COLLISION UNREACHABLE"],
  ["SAFE_HOLD", 3, "STATE_DIVERGED OUT_OF_DISTRIBUTION ARM_DISPLACED ACK_TIMEOUT TASK_FAILED HUMAN_FAILED"],
  ["HUMAN_RECOVERY", 4, "HOLD_REQUESTED TAKEOVER LOW_CONFIDENCE"],
  ["CONTACT_FALLBACK", 5, "STALE_WRENCH WRONG_NORMAL FORCE_LIMIT OSCILLATION CONTACT_FAILED"],
  [
    "CONTROLLER_STOP",
    6,
    "STALE_STATE LEASE_EXPIRED CONTROLLER_REJECTED LOG_LOST FEASIBILITY_FAILED FALLBACK_FAILED",
  ],
  ["E_STOP", 7, "EXTERNAL_STOP SAFETY_FAILED"],
])("answers with %s, of severity %i, to %s", (response, severity, words) => {
  for (const code of codes(words))
    expect([REASONS[code].response, severityOf(code)], code).toEqual([response, severity]);
});

it.each([
  ["queue", true, "NON_FINITE STALE_OBSERVATION OLD_QUEUE_EPOCH STATE_DIVERGED VELOCITY_LIMIT"],
  ["none", true, "POLICY_LOST POLICY_TIMEOUT OUT_OF_DISTRIBUTION"],
  ["none", false, "ARM_DISPLACED PROPOSER_FAILED LOW_CONFIDENCE CONTACT_JAM LOG_LOST EXTERNAL_STOP"],
])("debounces by %s, and recovery without a person is %s, for %s", (debounce, selfRecovers, words) => {
  for (const code of codes(words)) expect(REASONS[code], code).toMatchObject({ debounce, selfRecovers });
});
