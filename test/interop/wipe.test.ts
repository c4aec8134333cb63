import { describe, expect, test } from "vitest";
import { loadCell } from "../../dist/src/index.js";
import { extent, type Sample, wipe } from "../contact/wipe-run.ts";

const CONTROLLERS = ["admittance", "impedance"] as const;
const { cards } = (await loadCell("wipe")).skills.wipe;
const [reach, approach, press, stroke] = cards;
const stroking = ({ card }: Sample) => card?.startsWith("wipe");
const skillOf = (...others: object[]) => ({ wipe: { cards: [reach, approach, ...others] } });

/** A guard that holds once its card has been in force for a while. */
function dwelling(dwellMs: number) {
  let entered = { card: null as string | null, atMs: 0 };
  const dwelt = ({ card, nowMs }: { card: string | null; nowMs: number }) => {
    if (card !== entered.card) entered = { card, atMs: nowMs };
    return nowMs - entered.atMs >= dwellMs;
  };
  return { name: "dwell", version: "1.0.0", guards: { dwelt } };
}

describe.each(CONTROLLERS)("under %s", { timeout: 120_000 }, (controller) => {
  test.each([1, 2, 3])("wipe holds 10 N within a tenth on seed %i", async (seed) => {
    const { outcome, samples, faults } = await wipe(seed, { overrides: { contact: { controller } } });
    expect([outcome, faults]).toEqual(["succeeded", []]);
    const [leastN, mostN] = extent(samples.filter(stroking));
    expect(leastN).toBeGreaterThan(9);
    expect(mostN).toBeLessThan(11);
  });

  // The declared normal is 0.15 rad off along the stroke. With friction, that alone misreads the force by 4%.
  const askew = (mode: string, maxTiltRad: number) => ({
    contact: { controller, hybrid: { maxTiltRad } },
    simulation: { surface: { errorM: 0, errorRad: 0 } },
    skills: skillOf(
      ...[press, stroke].map((card) => ({
        ...card,
        mode,
        press: { ...card.press, direction: [0, 0.15, 1] },
      })),
    ),
  });

  test("hybrid control finds the true normal, and force control keeps the declared one", async () => {
    const errorN = async (mode: string) => {
      const { samples, faults } = await wipe(1, { overrides: askew(mode, 0.3) });
      expect(faults).toEqual([]);
      const late = samples.filter(stroking).slice(-1500, -500);
      return Math.abs(late.reduce((sum, { normalN }) => sum + normalN, 0) / late.length - 10);
    };
    expect(await errorN("hybrid")).toBeLessThan(0.1);
    expect(await errorN("force")).toBeGreaterThan(0.25);
  });

  test("a surface tilted further than allowed is left", async () => {
    const { outcome, faults } = await wipe(1, { overrides: askew("hybrid", 0.08) });
    expect(outcome).not.toBe("succeeded");
    expect(faults[0]).toMatchObject({ code: "WRONG_NORMAL", message: expect.stringContaining("declared") });
  });

  test("no change of mode in contact jolts the force", async () => {
    const modes = ["position", "guarded", "admittance", "force", "hybrid"];
    if (controller === "impedance") modes.push("impedance");
    const pairs = modes.flatMap((from) => modes.map((to) => [from, to]));
    const dwell = (name: string, mode: string) => ({
      ...press,
      name,
      mode,
      holder: "task",
      press: mode === "force" || mode === "hybrid" ? press.press : undefined,
      until: ["dwelt"],
    });
    const chain = pairs.flatMap(([from, to], index) => [
      { ...press, name: `press-${index}`, holder: "task", until: ["forceHeld"] },
      dwell(`from-${index}`, from),
      dwell(`${from}-to-${to}`, to),
    ]);
    const overrides = { contact: { controller }, skills: skillOf(press, ...chain) };
    const { outcome, samples, faults } = await wipe(1, { overrides, extension: dwelling(30) });
    expect([outcome, faults]).toEqual(["succeeded", []]);
    for (const [from, to] of pairs) {
      const at = samples.findIndex(({ card }) => card === `${from}-to-${to}`);
      expect(samples[at].normalN, `before ${from} to ${to}`).toBeGreaterThan(6);
      // The cell lets the force change by 0.6 N in 10 ms. Dropping the spring would take all of it.
      for (let tick = at - 5; tick < at + 20; tick++)
        expect(Math.abs(samples[tick + 10].normalN - samples[tick].normalN), `${from} to ${to}`).toBeLessThan(
          1.5,
        );
    }
  });

  const onHardWall = (contact: object) =>
    wipe(1, {
      extension: dwelling(2500),
      overrides: {
        contact: { controller, ...contact },
        simulation: { surfaceStiffnessNPerM: 50_000, surface: { errorM: 0 }, wrench: { delayMs: 8 } },
        skills: skillOf({ ...press, mode: "force", until: ["dwelt"] }),
      },
    });

  test.each([3000, 140])(
    "at %i N/m, a 50 kN/m wall met at 20 mm/s with 8 ms of delay is not bounced on",
    async (stiffnessNPerM) => {
      const { outcome, samples } = await onHardWall({ [controller]: { linear: { stiffnessNPerM } } });
      expect(outcome).toBe("succeeded");
      const first = samples.findIndex(({ depthM }) => depthM > 0);
      const touching = samples.slice(first);
      expect((samples[first].depthM - samples[first - 20].depthM) / 0.02).toBeGreaterThan(0.019);
      expect(extent(touching)[1]).toBeLessThan(30);
      const separations = touching.filter(({ depthM }, tick) => depthM <= 0 && touching[tick - 1].depthM > 0);
      expect(separations.length).toBeLessThanOrEqual(1);
      const [leastN, mostN] = extent(touching.slice(1000));
      expect(leastN).toBeGreaterThan(8);
      expect(mostN).toBeLessThan(12);
      const { normalN, depthM } = touching[2000 - first + samples.findIndex(({ card }) => card === "press")];
      expect(normalN / depthM / 50_000).toBeCloseTo(1, 1);
    },
  );

  test("with unstable gains, the bouncing ends in a reported stop inside the force limit", async () => {
    const force =
      controller === "admittance"
        ? { linear: { dampingNsPerM: 100 } }
        : { integralPerS: 300, linear: { maxCorrectionN: 10 } };
    const { outcome, samples, faults } = await onHardWall({ force });
    expect(outcome).not.toBe("succeeded");
    expect(faults[0].code).toMatch(/OSCILLAT|ENERGY/);
    expect(extent(samples.slice(-100)), "the tool has left the wall").toEqual([
      expect.closeTo(0, 0),
      expect.closeTo(0, 0),
    ]);
    expect(extent(samples)[1]).toBeLessThan(40);
  });
});
