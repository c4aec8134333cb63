import { describe } from "vitest";
import { bringupChart } from "../../machines/bringup.ts";
import { answers } from "./table.ts";

const [whole, lost] = ["snapshot.whole", "critical.lost"];
const end = ["CLOSING_GATE", "step"];
const SHUTDOWN = [
  "CLOSING_GATE",
  ...["RUNTIME", "POLICIES", "ESTIMATORS", "BRIDGES", "REST"].map((part) => `STOPPING_${part}`),
];
const afterSteps = (count) => ["end", ...Array(count).fill("step.over")];
const steps = SHUTDOWN.map((state, at) => [
  state,
  [afterSteps(at), { "step.over": SHUTDOWN[at + 1] ? [SHUTDOWN[at + 1], "step"] : ["SEALED", "seal"] }],
]);

describe("no restart restores the permit, and a shutdown revokes it first", () => {
  answers(bringupChart, {
    events: {},
    rows: {
      STARTING: [[], { [whole]: ["PERMITTED", "permit"], end }],
      PERMITTED: [[whole], { [lost]: ["RECOVERING", "revoke"], end: ["CLOSING_GATE", "revoke", "step"] }],
      RECOVERING: [[whole, lost], { [whole]: ["AWAITING_PERSON", "callPerson"], end }],
      AWAITING_PERSON: [[whole, lost, whole], { "person.resume": "RESUMING", [lost]: "RECOVERING", end }],
      RESUMING: [
        [whole, lost, whole, "person.resume"],
        { [whole]: ["PERMITTED", "permit"], [lost]: "RECOVERING", end },
      ],
      ...Object.fromEntries(steps),
      SEALED: [afterSteps(6), {}],
    },
  });
});
