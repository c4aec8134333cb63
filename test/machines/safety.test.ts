import { describe } from "vitest";
import { safetyChart } from "../../machines/safety.ts";
import { answers, faultOf, finding } from "./table.ts";

describe("safety latches a trip until its cause is gone and a person resets", () => {
  answers(safetyChart, {
    events: { trip: { type: "trip", finding } },
    always: { trip: ["TRIPPED", faultOf(finding)] },
    rows: {
      CLEAR: [[], {}],
      TRIPPED: [["trip"], { "inputs.clear": "AWAITING_RESET" }],
      AWAITING_RESET: [["trip", "inputs.clear"], { "person.reset": ["CLEAR", "safety.cleared"] }],
    },
  });
});
