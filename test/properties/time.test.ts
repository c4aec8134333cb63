import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { resolveSkill } from "../../actors/cell/resolve-skill.ts";
import { checkEnvelope } from "../../actors/proposer/admission.ts";
import { Clock } from "../../src/runtime/clock.ts";
import { readyCell } from "../charts/cells.ts";
import { creep, World, waistActions } from "../charts/world.ts";
import { check } from "./happenings.ts";

const cell = await readyCell("follow");
/** Sums of these are exact in binary, so a limit can be met exactly. */
const STEP_MS = 1 / 64;
const ms = (min, max) =>
  fc.integer({ min: min / STEP_MS, max: max / STEP_MS }).map((steps) => steps * STEP_MS);
const withTerms = (chunks) => ({ ...cell, chunks });

function awaitingReply(inCell) {
  const world = new World(inCell).calm({ policy: null });
  world.until(() => world.requests.length > 0);
  return world;
}

describe("admission", () => {
  const world = awaitingReply(cell);
  const envelope = world.reply(creep(world.requests[0]));
  const ages = fc.record({
    observedAt: ms(0, 1e9),
    cellMs: ms(100, 3000),
    serverMs: fc.option(ms(100, 6000)),
    clockUncertaintyMs: ms(0, 90),
  });

  /** The finding for a chunk that arrives `overMs` past the tighter limit, uncertainty included. */
  function findingAt(term, code, { observedAt, cellMs, serverMs, clockUncertaintyMs }, overMs) {
    const skill = resolveSkill(withTerms({ [term]: cellMs }));
    const bound = Math.min(cellMs, serverMs ?? Infinity);
    const nowMs = observedAt + bound - clockUncertaintyMs + overMs;
    const present = { nowMs, card: skill.cards[0], epoch: 1, sequence: 0, touching: false, gripped: false };
    const chunk = { ...envelope, observedAt, clockUncertaintyMs, [term]: serverMs };
    return {
      bound,
      finding: checkEnvelope(chunk, present, cell, skill).find((found) => found.code === code),
    };
  }

  it("takes an observation exactly at the tighter of two limits, and none older, uncertainty added", () => {
    check(200, ages, (times) => {
      const at = (overMs) => findingAt("maxObservationAgeMs", "STALE_OBSERVATION", times, overMs);
      expect([at(-STEP_MS).finding, at(0).finding]).toEqual([undefined, undefined]);
      const { finding, bound } = at(STEP_MS);
      expect(finding).toMatchObject({ value: bound + STEP_MS, bound });
    });
  });

  it("refuses a chunk just when no later tick could send an action of it", () => {
    check(200, ages, (times) => {
      const at = (overMs) => findingAt("maxActionAgeMs", "STALE_ACTION", times, overMs);
      expect(at(-STEP_MS).finding).toBeUndefined();
      for (const overMs of [0, STEP_MS]) {
        const { finding, bound } = at(overMs);
        expect(finding).toMatchObject({ value: bound + overMs, bound });
      }
    });
  });
});

it("plays a chunk up to its age limit and never past it, however it is slowed and however late the ticks", () => {
  const limit = ms(300, 900);
  const lateness = fc.array(fc.constantFrom(0, 0, 0, 3, 40), { minLength: 1, maxLength: 9 });
  check(
    40,
    limit,
    fc.option(limit),
    ms(0, 50),
    fc.boolean(),
    lateness,
    (cellMs, serverMs, clockUncertaintyMs, slowed, lateMs) => {
      const robot = { ...cell.robot, toolSpeedMps: slowed ? 0.01 : 2 };
      const world = awaitingReply({ ...withTerms({ maxActionAgeMs: cellMs }), robot });
      const actions = waistActions(world.requests[0], (seconds) => 0.1 * seconds, 50);
      const { observedAt } = world.reply(actions, world.requests[0], {
        maxActionAgeMs: serverMs,
        clockUncertaintyMs,
      });
      for (let tick = 0; world.nowMs < 1200; tick++) world.tick(lateMs[tick % lateMs.length]);
      const expiresAt = observedAt - clockUncertaintyMs + Math.min(cellMs, serverMs ?? Infinity);
      const { t } = world.commands.findLast(({ chunkId }) => chunkId !== null);
      expect(t).toBeLessThanOrEqual(expiresAt);
      expect(t).toBeGreaterThan(expiresAt - 100);
      expect([world.robot.atRest, world.codes.includes("STALE_ACTION")]).toEqual([true, true]);
    },
  );
});

it("stops for a state older than its limit, and not for one exactly that old", () => {
  check(15, ms(20, 200), fc.boolean(), (maxStateAgeMs, isOver) => {
    const world = new World({ ...cell, robot: { ...cell.robot, maxStateAgeMs } }).follow();
    world.powered = false;
    const { holder } = world.tick(maxStateAgeMs - world.periodMs + (isOver ? STEP_MS : 0));
    expect([holder, world.codes[0]]).toEqual(isOver ? ["NONE", "STALE_STATE"] : ["proposer", undefined]);
  });
});

describe("the clock", () => {
  it("counts a host's times from its first, whatever that was", () => {
    check(100, ms(-1e12, 1e12), fc.array(ms(0, 500)), (originMs, gapsMs) => {
      const clock = new Clock("paced", 1);
      let elapsedMs = 0;
      expect(clock.advance(originMs)).toBe(0);
      for (const gapMs of gapsMs) {
        elapsedMs += gapMs;
        expect(clock.advance(originMs + elapsedMs)).toBe(elapsedMs);
      }
    });
  });

  it("refuses a time that goes back or is not finite, and is none the worse", () => {
    const wrong = fc.oneof(ms(-500, -STEP_MS), fc.constantFrom(Number.NaN, Infinity, -Infinity));
    check(100, ms(0, 1e9), ms(0, 500), wrong, (originMs, elapsedMs, byMs) => {
      const clock = new Clock("paced", 1);
      for (const hostMs of [originMs, originMs + elapsedMs]) clock.advance(hostMs);
      expect(() => clock.advance(originMs + elapsedMs + byMs)).toThrow(/never go back/);
      expect(clock.advance(originMs + elapsedMs + 1)).toBe(elapsedMs + 1);
    });
  });

  it("does not drift on virtual time, at any rate", () => {
    check(20, fc.integer({ min: 5, max: 2000 }), fc.integer({ min: 1, max: 60 }), (rateHz, seconds) => {
      const clock = new Clock("virtual", 1000 / rateHz);
      for (let tick = 0; tick < rateHz * seconds; tick++) clock.advance();
      expect(Math.abs(clock.advance() - 1000 * seconds)).toBeLessThan(1e-10);
    });
  });
});
