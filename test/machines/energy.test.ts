import { describe } from "vitest";
import { energyChart } from "../../machines/energy.ts";
import { answers, finding } from "./table.ts";

describe("unexplained energy adds damping, then overrules, and an open account is never passive", () => {
  answers(energyChart, {
    events: { persists: { type: "energy.persisted", finding } },
    rows: {
      PASSIVE: [[], { "energy.gained": "DAMPING", "account.broken": "UNRESOLVED" }],
      UNRESOLVED: [["account.broken"], { "energy.gained": "DAMPING", "lease.revoked": "PASSIVE" }],
      DAMPING: [
        ["energy.gained"],
        { persists: ["ACTIVE", { type: "anomaly", finding }], "lease.revoked": "PASSIVE" },
      ],
      ACTIVE: [["energy.gained", "persists"], { "lease.granted": "PASSIVE" }],
    },
  });
});
