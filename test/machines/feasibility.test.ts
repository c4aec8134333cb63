import { describe } from "vitest";
import { feasibilityChart } from "../../machines/feasibility.ts";
import { answers, faultOf, finding, STAYS } from "./table.ts";

const checked = (fit) => ({ type: "path.checked", fit });

describe("feasibility clears each checked path, but none from a block to the next lease", () => {
  answers(feasibilityChart, {
    events: {
      ...{
        fits: checked("fits"),
        slowed: checked("slowed"),
        bent: checked("bent"),
        unfit: checked(undefined),
      },
      blocked: { type: "motion.blocked", finding },
    },
    always: {
      fits: ["TRACKING", "path.cleared"],
      slowed: ["SLOWING", "path.cleared"],
      bent: ["BENDING", "path.cleared"],
      blocked: ["BLOCKED", faultOf(finding)],
      "lease.granted": "TRACKING",
    },
    rows: {
      TRACKING: [[], {}],
      SLOWING: [["slowed"], {}],
      BENDING: [["bent"], {}],
      BLOCKED: [["blocked"], { fits: STAYS, slowed: STAYS, bent: STAYS }],
    },
  });
});
