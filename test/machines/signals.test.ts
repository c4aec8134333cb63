import { expect, it } from "vitest";
import { fault, MODES, PHASES, RESOURCES } from "../../machines/signals.ts";

it("has the names that cell files and records use", () => {
  expect(MODES).toEqual(["position", "guarded", "admittance", "impedance", "force", "hybrid"]);
  expect(PHASES).toEqual(["FREE_SPACE", "PRE_CONTACT", "CONTACT", "VERIFY", "RETREAT"]);
  expect(RESOURCES).toEqual(["arm", "base"]);
});

it("makes a fault of a finding", () => {
  expect(fault({ code: "COLLISION" })).toEqual({
    type: "fault",
    reason: "COLLISION",
    finding: { code: "COLLISION" },
  });
});
