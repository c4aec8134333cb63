import { describe, expect, it } from "vitest";
import { EnergyAccount } from "../../actors/contact/energy-account.ts";
import { SampleFeed } from "../../actors/contact/sample-feed.ts";
import { ClippingWatch } from "../../actors/contact/watches/clipping.ts";
import { Wrench } from "../../actors/contact/wrench.ts";
import { loadCell } from "../../src/index.ts";

const DOWN = Float64Array.of(1, 0, 0, 0, -1, 0, 0, 0, -1);
/** The tool's x axis points down. */
const LEVEL = Float64Array.of(0, 0, 1, 0, 1, 0, -1, 0, 0);
const cell = await loadCell("insert");

function wrenchOf(robot, sensor, rotation = DOWN) {
  const { wrench } = cell.contact;
  const settings = { ...cell.contact, wrench: { ...wrench, sensor: { ...wrench.sensor, ...sensor } } };
  return new Wrench({ ...cell, robot: { ...cell.robot, ...robot } }, settings, rotation);
}

function expectToRead(wrench, reading, expected) {
  wrench.update({ wrench: reading, wrenchT: 0, t: 0 });
  expect([...wrench.raw]).toEqual(expected.map((value) => expect.closeTo(value, 9)));
}

describe("compensation", () => {
  it("moves a reading from the sensor's point, axes and sign to the tool's", () => {
    // 10 N along the tool's x at its point. The sensor is 0.1 m behind, with its x along the tool's y.
    const sensor = { atM: [0, 0, -0.1], rpyRad: [0, 0, Math.PI / 2], sign: -1, readsWeight: false };
    expectToRead(wrenchOf({}, sensor), [0, 10, 0, -1, 0, 0], [10, 0, 0, 0, 0, 0]);
  });

  it("takes out the payload and a held part, with their levers", () => {
    const wrench = wrenchOf(
      { payload: { massKg: 1, atM: [0, 0, -0.05] }, gravityMps2: [0, 0, -10] },
      {},
      LEVEL,
    );
    wrench.compensation.hold({ name: "peg", pose: { position: [0, 0, 0.1] } });
    const pegN = 10 * cell.world.parts.peg.massKg;
    expect(pegN).toBeGreaterThan(0);
    expectToRead(wrench, [10 + pegN, 0, -3, 0, -0.5 + 0.1 * pegN, 0], [0, 0, -3, 0, 0, 0]);
  });
});

describe("the samples", () => {
  /** The first fault in 400 ticks, with readings of the sample that `sampleAt` names. */
  function faultOf(sampleAt, settings = cell.contact) {
    const feed = new SampleFeed(settings, 1000);
    for (let t = 0; t < 400; t++) {
      feed.take({ wrench: [sampleAt(t), 0, 0, 0, 0, 0], wrenchT: sampleAt(t), t });
      if (feed.fault(t)) return feed.fault(t).code;
    }
    return null;
  }
  const everyFifth = (t) => t - (t % 5);

  it("are not lost just because the sensor is slower than the loop", () => {
    expect(faultOf(everyFifth)).toBeNull();
    expect(faultOf((t) => (t < 200 ? everyFifth(t) : 200))).toBe("STALE_WRENCH");
  });

  it("are lost from the start if the sensor is declared to be faster", () => {
    const { wrench } = cell.contact;
    const declared = { ...cell.contact, wrench: { ...wrench, sensor: { ...wrench.sensor, rateHz: 1000 } } };
    expect(faultOf(everyFifth, declared)).toBe("WRENCH_DROPPED");
  });

  it("clip at the declared range", () => {
    const settings = { wrench: { sensor: { rangeN: 50, rangeNm: 2 } } };
    const watch = new ClippingWatch(settings, wrenchOf({}, {}));
    expect(watch.judge([49, 0, 0, 0, 1.9, 0])).toBeNull();
    expect(watch.judge([0, 0, 0, 0, -2, 0]).code).toBe("WRENCH_SATURATED");
  });
});

describe("the energy account", () => {
  /** 100 ticks of pressing 0.1 mm further against 10 N, which is 0.1 J. */
  function unexplainedBy(law) {
    const wrench = { raw: [0, 0, -10, 0, 0, 0], forceN: 10, isFree: false };
    const account = new EnergyAccount(wrench, 1, 0, 0);
    const step = Float64Array.of(0, 0, 1e-4, 0, 0, 0);
    for (let tick = 0; tick < 100; tick++) if (!account.book(step, law)) return "unresolved";
    expect(account.portJ).toBeCloseTo(-0.1, 9);
    return account.unexplainedJ;
  }

  it("holds an arm to what it was supplied with", () => {
    expect(unexplainedBy({ storedJ: 0, suppliedJ: 0.001 })).toBeCloseTo(0, 9);
    expect(unexplainedBy({ storedJ: 0, suppliedJ: 0 })).toBeGreaterThan(0.09);
  });

  it("cannot be closed on a number that is not finite", () => {
    expect(unexplainedBy({ storedJ: Number.NaN, suppliedJ: 0 })).toBe("unresolved");
  });
});
