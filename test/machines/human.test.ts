import { describe } from "vitest";
import { humanChart } from "../../machines/human.ts";
import { answers, granted, STAYS } from "./table.ts";

const handback = ["WATCHING", "person.resume"];
const baseLease = {
  type: "lease.request",
  holder: "human",
  mode: "position",
  settle: "rest",
  resource: "base",
};

describe("a person drives only with the lease, and a reset voids a claim", () => {
  answers(humanChart, {
    events: {
      mine: granted({ holder: "human" }),
      another: granted({ holder: "fallback" }),
      toBase: { type: "switch", resource: "base" },
    },
    always: {
      hold: ["WATCHING", { type: "fault", reason: "HOLD_REQUESTED" }],
      takeover: ["CLAIMING", { type: "fault", reason: "TAKEOVER" }, "person.takeover"],
      resume: ["WATCHING", "person.resume"],
      reset: [STAYS, "person.reset"],
      abort: ["WATCHING", "person.abort"],
      mine: "DRIVING",
    },
    rows: {
      WATCHING: [[], {}],
      CLAIMING: [["takeover"], { reset: ["WATCHING", "person.reset"], handback }],
      DRIVING: [
        ["takeover", "mine"],
        { takeover: STAYS, toBase: ["CLAIMING", baseLease], "lease.revoked": "WATCHING", handback },
      ],
    },
  });
});
