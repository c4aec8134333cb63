import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Route } from "../../actors/motion/route.ts";
import { Random } from "../../actors/random.ts";
import { finish } from "../../actors/work.ts";
import { chunkOf, Player, retreat } from "./player.ts";
import { armLimits } from "./rig.ts";

const twoJoints = (rateHz = 1000, start = [0, 0]): Player =>
  new Player(armLimits({ count: 2 }), rateHz, start);

/** Both joints move steadily, the second at half the speed of the first. */
const ramp = (origin: readonly number[], speed = 0.6, count = 30): Route =>
  chunkOf(origin, count, (index) =>
    origin.map((start, joint) => start + (speed * (index + 1)) / 30 / (joint + 1)),
  );

const offRamp = (player: Player): number => Math.max(...player.sent.map(([a, b]) => Math.abs(b - a / 2)));

describe("seams", () => {
  it("start at action 0 after a slow first reply, then skip what was played", () => {
    const player = twoJoints();
    expect(player.ask(700, ramp)).toMatchObject({ skippedActions: 0, liveActions: 30, gap: 0 });
    player.play(200);
    for (let chunk = 0; chunk < 3; chunk++) {
      expect(player.ask(310, ramp)).toMatchObject({ skippedActions: 9, liveActions: 21 });
    }
    const speeds = player.trace(0).map((position, tick, all) => 1000 * (position - all[tick - 1]));
    expect(Math.min(...speeds.slice(1000))).toBeGreaterThan(0.595);
    expect(retreat(player.trace(0))).toBe(0);
  });

  it("start at action 0 when what played meanwhile was a hold", () => {
    const player = twoJoints();
    player.admit(ramp([0, 0], 0));
    const splice = player.ask(400, ramp);
    expect(splice.skippedActions).toBe(0);
    expect(splice.gap).toBeLessThan(0.01);
  });

  it("find no live action in a chunk that the arm has outrun", () => {
    const player = twoJoints();
    player.admit(ramp([0, 0]));
    player.play(200);
    const splice = player.ask(400, (observed) => ramp(observed, 0.6, 5));
    expect(splice).toMatchObject({ liveActions: 0, gapJoint: 0 });
    expect(splice.gap).toBeCloseTo(0.14, 2);
  });

  it("continue from where a dry queue stopped", () => {
    const player = twoJoints();
    player.admit(ramp([0, 0], 0.6, 10));
    player.play(200);
    const splice = player.ask(800, ramp);
    expect(player.state.atRest).toBe(true);
    expect(player.position[0]).toBeCloseTo(0.2, 12);
    expect(splice.gap).toBeLessThan(1e-3);
    player.playOut();
    expect(retreat(player.trace(0))).toBeLessThan(1e-9);
  });

  it("change nothing before install, and leave nothing of the old path after it", () => {
    const property = fc.property(fc.integer({ min: 1, max: 900 }), fc.integer(), (seamMs, seed) => {
      const random = new Random(seed, "tail");
      const [player, twin] = [twoJoints(250), twoJoints(250)];
      player.admit(ramp([0, 0], 0.6, 50));
      const otherTail = player.prepare(ramp([0, 0], 0.6, 50));
      for (let at = 90; at < otherTail.points.length; at++) otherTail.points[at] += random.normal(1e-3);
      finish(twin.queue.retime(otherTail));
      twin.install(otherTail);
      for (const each of [player, twin]) each.play(seamMs);
      const discarded = finish(player.queue.fit(ramp(player.position, -1)));
      player.queue.blend(discarded, player.queue.mark(), 0.5, player.state);
      player.queue.align(discarded, 0, player.state);
      for (const each of [player, twin]) {
        each.ask(100, (observed) => ramp(observed, 0.9));
        each.playOut();
      }
      expect(player.sent).toEqual(twin.sent);
    });
    fc.assert(property, { seed: 5, numRuns: 15 });
  });

  it("blend the overlap by weight, and end on the new path", () => {
    const player = twoJoints();
    const flat = (level: number): Route => chunkOf([0, 0], 50, () => [0, level]);
    const path = finish(player.queue.fit(flat(0.04)));
    expect(player.queue.blend(path, 0, 0.25, player.state)).toBe(false);
    player.admit(ramp([0, 0], 0));
    expect(player.queue.blend(path, 0, 0.25, player.state)).toBe(true);
    expect(path.points[2 * 10 + 1]).toBeCloseTo(0.01, 12);
    expect(path.points[2 * 40 + 1]).toBe(0.04);
  });
});

describe.each([30, 200, 1000])("at %d Hz", (rateHz) => {
  it.each([
    [0.3, 0, 50],
    [0.3, 0, 150],
    [0.3, 0, 400],
    [0.05, 0, 50],
    [0.05, 20, 2000],
    [0.3, 20, 2000],
  ])(
    "a step of %d rad at action %d, asked every %d ms, neither overshoots nor rings",
    (size, at, latencyMs) => {
      const player = twoJoints(rateHz);
      const policy = (observed: number[]): Route =>
        chunkOf(observed, 50, (index) => [index < at ? 0 : size, 0]);
      player.admit(policy([0, 0]));
      while (at === 0 && player.nowMs < 800) player.ask(latencyMs, policy);
      player.play((at * 1000) / 30 + 800 - player.nowMs);
      expect(player.position[0]).toBeCloseTo(size, 3);
      player.playOut();
      expect(retreat([0, ...player.trace(0)])).toBeLessThan(1e-9);
      expect(player.position).toEqual([size, 0]);
    },
  );

  it("single actions at 5 Hz are followed", () => {
    const player = twoJoints(rateHz);
    for (let step = 1; step <= 10; step++) {
      const splice = player.ask(200, (observed) => chunkOf(observed, 1, () => [0.1 * step, 0], 200));
      expect(splice.liveActions).toBe(1);
      expect(splice.gap).toBeLessThan(0.005);
    }
    expect(player.playOut()).toBeLessThan(450);
    expect(player.position).toEqual([1, 0]);
    expect(retreat(player.trace(0))).toBeLessThan(1e-9);
  });

  it("a path is at rest on itself by its deadline", () => {
    const player = twoJoints(rateHz);
    player.admit(ramp([0, 0], 1.5, 50), 0, 1000);
    expect(player.queue.remainingMs(0)).toBe(1000);
    expect(player.playOut()).toBeLessThanOrEqual(1000);
    expect([player.queue.expired, player.state.atRest]).toEqual([true, true]);
    expect(player.position[0]).toBeGreaterThan(0.8);
    expect(offRamp(player)).toBeLessThan(2e-3);
  });

  it("the clock waits while the gate refuses", () => {
    const player = twoJoints(rateHz);
    player.admit(ramp([0, 0], 0.6, 50));
    player.play(400);
    player.play(1500, true);
    expect(Math.abs(player.queue.projected[0] - player.position[0])).toBeLessThan(0.02);
    player.playOut();
    expect(offRamp(player)).toBeLessThan(0.01);
    expect(player.position[0]).toBeCloseTo(1, 12);
  });

  it("remainingMs foretells the end of a slowed path", () => {
    const player = twoJoints(rateHz);
    player.admit(ramp([0, 0], 5, 15));
    const foretoldMs = player.queue.remainingMs(0);
    expect(Math.abs(player.playOut() - foretoldMs)).toBeLessThan(40 + 3000 / rateHz);
    expect([player.queue.remainingMs(player.nowMs), player.queue.expired]).toEqual([0, false]);
  });
});

describe("limits", () => {
  it("report what slowed a path, and nothing for a feasible one", () => {
    const player = twoJoints();
    expect(player.prepare(ramp([0, 0], 1.5)).slowedBy).toBeNull();
    expect(player.prepare(ramp([0, 0], 2.5)).slowedBy).toBe("VELOCITY_LIMIT");
    const shaking = chunkOf([0, 0], 50, (index) => [0.1 * Math.sin(0.4 * (index + 1)), 0]);
    expect(player.prepare(shaking).slowedBy).toBe("ACCELERATION_LIMIT");
  });

  it("obey a lowered rate cap", () => {
    const player = twoJoints();
    const path = finish(player.queue.fit(ramp([0, 0], 1)));
    path.rateCaps.fill(0.25, 10, 21);
    finish(player.queue.retime(path));
    player.install(path);
    player.playOut();
    const trace = player.trace(0);
    const capped = trace.flatMap((at, tick) =>
      at > 0.34 && at < 0.66 ? [1000 * (at - trace[tick - 1])] : [],
    );
    expect(Math.max(...capped)).toBeCloseTo(0.25, 2);
    expect(path.slowedBy).toBe("TOOL_SPEED_LIMIT");
  });

  it("measure a clamp on the raw actions", () => {
    const player = new Player(armLimits({ count: 3, range: 2, gripper: true }), 1000);
    const path = player.prepare(chunkOf([0, 0, 0], 50, (index) => [2.5, index === 7 ? 95 : 0, 500]));
    expect(path.clampedBy).toEqual({ joint: 1, distance: 93 });
    expect(Math.max(...path.points)).toBe(2);
  });

  it.each([3, 3.05])(
    "do not slow the others for a noisy joint that rests at %d, its limit being 3",
    (rest) => {
      const player = twoJoints(1000, [0, rest]);
      const random = new Random(1, "rest");
      player.admit(chunkOf([0, rest], 50, (index) => [0.02 * (index + 1), rest + random.normal(0.005)]));
      expect(player.playOut()).toBeLessThan(1900);
      expect(player.position[0]).toBeCloseTo(1, 9);
    },
  );

  it("stop playing past the deadline, however late the tick", () => {
    const player = twoJoints();
    player.admit(ramp([0, 0]), 0, 2000);
    player.play(300);
    player.nowMs = 2001;
    player.tick();
    expect([player.queue.playing, player.queue.expired]).toEqual([false, true]);
    expect(player.state.acceleration[0]).toBeLessThan(-0.99 * player.limits.jerk[0]);
  });

  it("forget the old target on clear", () => {
    const player = twoJoints();
    player.admit(ramp([0, 0]));
    player.play(300);
    player.queue.clear();
    expect(player.queue.playing).toBe(false);
    player.state.restAt([0.8, 0.8]);
    player.admit(ramp([0.8, 0.8], 0));
    for (let tick = 0; tick < 200; tick++) {
      player.queue.step(player.state, tick, player.out);
      player.state.push(player.out);
    }
    expect(player.position).toEqual([0.8, 0.8]);
  });

  it("hold for any chunks, seams, deadlines, refusals and clears, and the queue always runs dry", () => {
    const event = fc.record({
      count: fc.constantFrom(1, 2, 3, 8, 50, 1000),
      policyHz: fc.constantFrom(5, 30, 100),
      stride: fc.constantFrom(0, 0.002, 0.05, 0.5),
      latencyMs: fc.integer({ min: 0, max: 400 }),
      lifeMs: fc.integer({ min: 0, max: 2000 }),
      twist: fc.constantFrom("none", "blend", "refuse", "clear"),
    });
    const setting = fc.tuple(fc.constantFrom(30, 125, 1000), fc.constantFrom(40, 500, 5000), fc.integer());
    const property = fc.property(
      setting,
      fc.array(event, { maxLength: 6 }),
      ([rateHz, jerk, seed], events) => {
        const player = new Player(armLimits({ count: 3, range: 0.6, jerk, gripper: true }), rateHz);
        const random = new Random(seed, "walk");
        for (const { count, policyHz, stride, latencyMs, lifeMs, twist } of events) {
          const [mark, walker] = [player.queue.mark(), player.position];
          const walk = (): number[] => walker.map((_, joint) => (walker[joint] += random.normal(stride)));
          const path = finish(player.queue.fit(chunkOf(player.position, count, walk, 1000 / policyHz)));
          if (twist === "clear") player.queue.clear();
          player.play(latencyMs, twist === "refuse");
          if (twist === "blend") player.queue.blend(path, mark, 0.5, player.state);
          finish(player.queue.retime(path));
          player.install(path, mark, player.nowMs + lifeMs);
        }
        player.playOut(2000);
        player.play(1200);
        expect(player.state.atRest).toBe(true);
      },
    );
    fc.assert(property, { seed: 6, numRuns: 150 });
  });
});
