import { describe, expect, it } from "vitest";
import { watch } from "../contact/watch-run.ts";

const LIMIT_N = 40;
const under = (controller, more = {}) => ({ contact: { controller, ...more } });

describe.each(["admittance", "impedance"])("under %s", (controller) => {
  const overrides = under(controller);

  it.each([
    ["stale-wrench", "STALE_WRENCH", "UNRESOLVED"],
    ["frozen-stamp", "FROZEN_STAMP", "UNRESOLVED"],
    ["frozen-wrench", "FROZEN_STAMP", "UNRESOLVED"],
    ["wrench-delay", "WRENCH_DELAY", "UNRESOLVED"],
    ["wrench-drop", "WRENCH_DROPPED", "UNRESOLVED"],
    ["wrench-saturation", "WRENCH_SATURATED", "UNRESOLVED"],
    ["wrong-frame", "WRONG_FRAME"],
    ["wrong-normal", "WRONG_NORMAL"],
    ["saturation", "CONTROLLER_SATURATED"],
  ])("%s in a touch leads to a retreat for %s, inside the force limit", async (fault, code, verdict?) => {
    const run = await watch("wipe", { faults: [`${fault}@CONTACT_CONFIRMED`], overrides });
    expect(run.cause).toMatchObject({ code, response: "CONTACT_FALLBACK" });
    expect(run.peakTrueN).toBeLessThan(LIMIT_N);
    // The snag of `saturation` goes on pulling.
    if (fault !== "saturation")
      expect(Math.hypot(...run.states.at(-1).trueWrench.slice(0, 3))).toBeLessThan(1);
    if (verdict)
      expect(run.summary.figures.cards.find(({ card }) => card === "press").contact.energy).toBe(verdict);
  });

  it.each(["insert", "wipe"])(
    "%s is passive throughout, with some loss and a small delay too",
    async (cell) => {
      for (const faults of [[], ["wrench-drop=0.1", "wrench-delay=5"]]) {
        const run = await watch(cell, { faults, overrides });
        expect([run.summary.outcome, run.cause, run.verdicts]).toEqual(["succeeded", undefined, ["PASSIVE"]]);
      }
    },
  );
});

it("a stiff insertion is passive too", async () => {
  expect((await watch("insert", { overrides: under("guarded") })).verdicts).toEqual(["PASSIVE"]);
});

describe("a delay that the stamps hide", () => {
  const faults = ["hidden-delay=70@CONTACT"];
  const blind = { maxUnexplainedJ: 1000, maxSwingN: 1000 };

  it("takes the force past the limit with no monitor", async () => {
    const run = await watch("insert", { faults, overrides: under("admittance", { monitor: blind }) });
    expect(run.peakTrueN).toBeGreaterThan(LIMIT_N);
  });

  it("is damped, and then retreated from, inside the limit", async () => {
    const run = await watch("insert", { faults, overrides: under("admittance") });
    expect(run.verdicts).toEqual(["PASSIVE", "DAMPING", "ACTIVE"]);
    expect(run.contacts.find(({ verdict }) => verdict === "DAMPING").dampingScale).toBe(2);
    expect(run.cause.code).toBe("UNEXPLAINED_ENERGY");
    expect(run.peakTrueN).toBeLessThan(LIMIT_N);
  });

  it.each([
    ["UNEXPLAINED_ENERGY", "hidden-delay=70@CONTACT", { maxSwingN: 1000 }, 0.0001],
    ["OSCILLATION", "hidden-delay=30@CONTACT", { maxUnexplainedJ: 1000 }, 0.2],
  ])("meets a bound for %s that follows the skill's lower limit", async (code, fault, monitor, share) => {
    const maxForceN = 0.9 * LIMIT_N;
    const overrides = { ...under("admittance", { monitor }), skills: { insert: { maxForceN } } };
    const { cause } = await watch("insert", { faults: [fault], overrides });
    expect([cause.code, cause.bound]).toEqual([code, expect.closeTo(share * maxForceN, 6)]);
  });

  it("shows as ringing where the energy account is lenient", async () => {
    const overrides = under("admittance", { monitor: { maxUnexplainedJ: 1000 } });
    const run = await watch("insert", { faults: ["hidden-delay=30@CONTACT"], overrides });
    expect(run.cause.code).toBe("OSCILLATION");
    expect(run.peakTrueN).toBeLessThan(LIMIT_N);
  });
});
