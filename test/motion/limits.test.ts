import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { brakeReachBound, brakeStep } from "../../actors/motion/brake.ts";
import { checkStep } from "../../actors/motion/check-step.ts";
import { limitStep } from "../../actors/motion/limiter.ts";
import { StepLimits } from "../../actors/motion/limits.ts";
import { Tracker } from "../../actors/motion/tracker.ts";
import { Random } from "../../actors/random.ts";
import { armLimits, StrictArm } from "./rig.ts";

const anyArm = fc
  .record({
    rateHz: fc.constantFrom(30, 100, 250, 1000),
    velocity: fc.constantFrom(0.3, 2, 6),
    acceleration: fc.constantFrom(2, 10, 60),
    jerk: fc.constantFrom(30, 500, 7500),
    start: fc.constantFrom(0, 0.9, 1, -1, 1.05, -1.05),
  })
  .map(({ rateHz, start, ...rates }) => () => {
    return new StrictArm(armLimits({ count: 1, range: 1, ...rates }), rateHz, [start]);
  });

function stop(arm: StrictArm, onTick: () => void = () => {}): void {
  for (let tick = 0; !arm.state.atRest; tick++) {
    if (tick > 5 * arm.rateHz) throw new Error("The stop did not end.");
    brakeStep(arm.state, arm.limits, arm.out);
    arm.send();
    onTick();
  }
}

function push(arm: StrictArm, wanted: readonly number[], ticks: number): Set<string | null> {
  const reasons = new Set<string | null>();
  for (let tick = 0; tick < ticks; tick++) {
    reasons.add(limitStep(arm.state, arm.limits, Float64Array.from(wanted), arm.out));
    arm.send();
  }
  return reasons;
}

function thrash(arm: StrictArm, seed: number): void {
  const random = new Random(seed, "thrash");
  for (let burst = 0; burst < 5; burst++) {
    const ticks = Math.ceil(random.uniform() ** 2 * 0.5 * arm.rateHz);
    push(arm, [random.normal(arm.limits.acceleration[0])], ticks);
  }
}

describe("limitStep and the stop", () => {
  it("keep every limit whatever is wanted, and the stop stays within its cheap bound", () => {
    const property = fc.property(anyArm, fc.integer(), (makeArm, seed) => {
      const arm = makeArm();
      thrash(arm, seed);
      const { state, limits } = arm;
      const reach = (side: number): number =>
        brakeReachBound(
          side * state.velocity[0],
          side * state.acceleration[0],
          limits.acceleration[0],
          limits.jerk[0],
        );
      const [top, bottom] = [state.position[0] + reach(1), state.position[0] - reach(-1)];
      let beyond = 0;
      stop(arm, () => {
        beyond = Math.max(beyond, state.position[0] - top, bottom - state.position[0]);
      });
      expect(beyond).toBeLessThan(1e-12);
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
  });

  it("name each limit as it binds, and go all the way to the end of the range", () => {
    const arm = new StrictArm(armLimits({ count: 1, range: 1 }), 1000);
    const reasons = [...push(arm, [1], 1000)];
    expect(reasons).toEqual(["JERK_LIMIT", "ACCELERATION_LIMIT", "VELOCITY_LIMIT", "POSITION_LIMIT"]);
    expect(arm.state.position[0]).toBeCloseTo(1, 9);
    expect(arm.state.atRest).toBe(true);
  });

  it("let the other joints move while one is on its limit", () => {
    const arm = new StrictArm(armLimits({ count: 2, range: 1 }), 1000, [1, 0]);
    push(arm, [1, 1e-7], 100);
    expect(arm.state.position[0]).toBe(1);
    expect(arm.state.velocity[1]).toBeCloseTo(1e-5, 12);
  });

  it("hold a joint that is outside its range, and let it come back", () => {
    const arm = new StrictArm(armLimits({ count: 1, range: 1 }), 1000, [1.05]);
    push(arm, [1], 50);
    expect(arm.state.position[0]).toBe(1.05);
    push(arm, [-1], 200);
    expect(arm.state.position[0]).toBeLessThan(1);
  });

  it("slow down under a velocity limit that was lowered in mid-motion", () => {
    const arm = new StrictArm(armLimits({ count: 1 }), 1000);
    push(arm, [1], 300);
    const lowered = new StepLimits(armLimits({ count: 1, velocity: 0.5 }), 1000);
    for (let tick = 0; tick < 400; tick++) {
      limitStep(arm.state, lowered, Float64Array.of(1), arm.out);
      expect(checkStep(arm.state, arm.out, lowered)).toBeNull();
      arm.send();
    }
    expect(arm.state.velocity[0] * 1000).toBeCloseTo(0.5, 4);
  });
});

describe("checkStep", () => {
  it("passes nothing from which the stop breaks a limit", () => {
    const property = fc.property(anyArm, fc.integer(), (makeArm, seed) => {
      const arm = makeArm();
      const { state, limits, out } = arm;
      const random = new Random(seed, "edge");
      const side = Math.sign(random.normal());
      for (let tick = random.uniform(0, arm.rateHz); tick > 0; tick--) {
        const jerk =
          side * limits.jerk[0] * (random.uniform() < 0.5 ? random.uniform(1, 1.00002) : random.normal());
        out[0] = state.position[0] + state.velocity[0] + state.acceleration[0] + jerk;
        if (checkStep(state, out, limits)) brakeStep(state, limits, out);
        arm.send();
      }
      stop(arm);
    });
    fc.assert(property, { seed: 2, numRuns: 200 });
  });

  it.each([
    [Number.NaN, "NON_FINITE", Number.NaN, undefined],
    [3e-3, "VELOCITY_LIMIT", 3, 2],
    [2e-5, "ACCELERATION_LIMIT", 20, 10],
    [1e-6, "JERK_LIMIT", 1000, 500],
  ])("refuses a step of %d with %s, in SI units", (step, code, value, bound) => {
    const { state, limits } = new StrictArm(armLimits({ count: 2 }), 1000);
    const finding = checkStep(state, [0, step], limits);
    expect([finding?.code, finding?.subject, finding?.bound]).toEqual([code, "joint1", bound]);
    expect(Number(finding?.value?.toPrecision(9))).toBe(value);
  });

  it("refuses a command inside the range whose stop would leave it", () => {
    const { state, limits } = new StrictArm(armLimits({ count: 1, range: 1 }), 1000, [0.945]);
    state.velocity[0] = 1e-3;
    const finding = checkStep(state, [0.946], limits);
    expect(finding).toMatchObject({ code: "POSITION_LIMIT", bound: 1 });
    expect(finding?.value).toBeCloseTo(1.0055, 3);
  });
});

describe("Tracker", () => {
  it("lands exactly on a still target, never passing it or turning back", () => {
    const step = fc.constantFrom(2, 0.3, 0.05, 1e-3, 1e-7);
    const property = fc.property(anyArm, step, (makeArm, distance) => {
      const arm = makeArm();
      const start = arm.state.position[0];
      const side = start > 0 ? -1 : 1;
      const goal = Math.max(-1, Math.min(1, start + side * distance));
      const tracker = new Tracker(arm.limits);
      let wrongWay = 0;
      for (let tick = 0; tick < arm.rateHz * (3 + distance / arm.joints.velocity[0]); tick++) {
        tracker.step(arm.state, [goal], [0], [0], arm.out);
        arm.send();
        wrongWay = Math.max(wrongWay, side * (arm.out[0] - goal), -side * arm.state.velocity[0]);
        if (arm.state.atRest) break;
      }
      expect(wrongWay).toBeLessThan(1e-9);
      expect([arm.state.position[0], arm.state.atRest]).toEqual([goal, true]);
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });

  it("comes to rest from any motion, on a target in or out of range", () => {
    const property = fc.property(
      anyArm,
      fc.integer(),
      fc.constantFrom(0, 0.5, 1.5),
      (makeArm, seed, goal) => {
        const arm = makeArm();
        thrash(arm, seed);
        const tracker = new Tracker(arm.limits);
        for (let tick = 0; tick < 12 * arm.rateHz && (tick < 3 || !arm.state.atRest); tick++) {
          tracker.step(arm.state, [goal], [0], [0], arm.out);
          arm.send();
        }
        expect(arm.state.atRest).toBe(true);
        expect(Math.min(arm.state.position[0], 1)).toBeCloseTo(Math.min(goal, 1), 5);
      },
    );
    fc.assert(property, { seed: 4, numRuns: 100 });
  });

  it.each([30, 1000])("catches up with a moving target at %d Hz", (rateHz) => {
    const arm = new StrictArm(armLimits({ count: 1 }), rateHz);
    const tracker = new Tracker(arm.limits);
    const at = (tick: number): number => 1 + 0.4 * Math.sin((3 * tick) / rateHz);
    for (let tick = 1; tick <= 3 * rateHz; tick++) {
      const [now, last, before] = [at(tick), at(tick - 1), at(tick - 2)];
      tracker.step(arm.state, [now], [now - last], [now - 2 * last + before], arm.out);
      arm.send();
    }
    expect(Math.abs(arm.out[0] - at(3 * rateHz))).toBeLessThan(1e-3);
  });
});
