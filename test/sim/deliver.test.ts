import { afterEach, describe, expect, test } from "vitest";
import { loadCell, simulate } from "../../dist/src/index.js";

const cell = await loadCell("deliver", { overrides: { simulation: { partErrorM: 0 } } });
const { open, closed } = cell.robot.joints.grip.gripper;
const opened = [];
afterEach(() => {
  for (const robot of opened.splice(0)) robot.close();
});

/** The tool pointing down, 0.4 m ahead of the arm and this high above the tables. */
function reaching(heightM, grip) {
  const [upperM, foreM, aheadM, upM] = [0.28, 0.26, 0.4, heightM + 0.01];
  const spanM = Math.hypot(aheadM, upM);
  const shoulder =
    Math.atan2(aheadM, upM) - Math.acos((upperM ** 2 + spanM ** 2 - foreM ** 2) / (2 * upperM * spanM));
  const elbow = Math.PI / 2 - Math.acos((upperM ** 2 + foreM ** 2 - spanM ** 2) / (2 * upperM * foreM));
  return [0, shoulder, elbow, 0, Math.PI / 2 - shoulder - elbow, 0, grip];
}

/** Works the simulator by hand, with no guard. */
async function world(seed = 1) {
  const robot = await simulate(cell, { seed });
  opened.push(robot);
  let [nowMs, q] = [0, cell.robot.home];
  const frames = [];
  const run = (seconds, velocity = [0, 0, 0], to = q) => {
    const [from, ticks] = [q, Math.round(100 * seconds)];
    for (let tick = 1; tick <= ticks; tick++) {
      const share = (1 - Math.cos((Math.PI * tick) / ticks)) / 2;
      q = from.map((position, joint) => position + share * (to[joint] - position));
      robot.base.write(velocity, nowMs);
      robot.write(q);
      nowMs += 10;
      const { inspection, sightings } = robot.read(nowMs);
      if (inspection) frames.push({ ...inspection, seenAtM: sightings[0].pose?.position });
    }
  };
  const drive = (velocity, seconds) => {
    run(seconds, velocity);
    run(0.6);
  };
  const move = (...poses) => {
    for (const pose of poses)
      run(0.3 + 1.3 * Math.max(...pose.map((to, joint) => Math.abs(to - q[joint]))), undefined, pose);
    run(0.2);
  };
  const pick = () => {
    drive([0.2, 0, 0], 2);
    move(reaching(0.1, open), reaching(0.035, open), reaching(0.035, closed), reaching(0.1, closed));
  };
  const carry = () => {
    drive([0, 0, 0.7854], 2);
    drive([0.2, 0, 0], 2.5);
  };
  const place = () => move(reaching(0.038, closed), reaching(0.038, open), reaching(0.1, open));
  return { robot, frames, run, drive, move, pick, carry, place, base: () => robot.base.read(nowMs) };
}

describe("the simulated base", () => {
  test("coasts after its zero, comes to rest, and stands firm under the arm", async () => {
    const { run, move, base } = await world();
    run(1, [0.18, 0, 0]);
    const told = base();
    expect(told.velocity[0]).toBeCloseTo(0.18, 2);
    run(0.1);
    expect(base().velocity[0]).toBeGreaterThan(10 * cell.base.stillBelowMps);
    run(0.5);
    const rested = base();
    expect(rested.pose[0] - told.pose[0]).toBeGreaterThan(0.01);
    expect(Math.abs(rested.velocity[0])).toBeLessThan(cell.base.stillBelowMps);
    move(reaching(0.2, open).with(0, 1.2), cell.robot.home);
    for (const axis of [0, 1, 2]) expect(base().pose[axis]).toBeCloseTo(rested.pose[axis], 2.7);
  });

  test("refuses a command that is not finite", async () => {
    const { robot } = await world();
    expect(() => robot.base.write([Number.NaN, 0, 0], 0)).toThrow("finite");
  });
});

describe("a delivery", () => {
  async function deliver({ first = () => {}, carrying = () => {} }) {
    const { robot, frames, pick, carry, place } = await world();
    first(robot);
    pick();
    const picked = frames.at(-1);
    carrying(robot);
    carry();
    const arrived = frames.at(-1);
    place();
    return { frames, picked, arrived, last: frames.at(-1), truth: robot.truth() };
  }

  test("shows every signal, on one track, with frames lost on the way", async () => {
    const { frames, picked, arrived, last, truth } = await deliver({});
    expect(frames[0]).toMatchObject({
      holding: false,
      regionEmpty: "unknown",
    });
    expect(picked).toMatchObject({ holding: true, gripperOpen: false, movesWithGripper: true });
    expect(arrived).toMatchObject({ holding: true, regionEmpty: true, inRegion: false });
    expect(last).toMatchObject({
      holding: false,
      gripperOpen: true,
      inRegion: true,
      movesWithGripper: false,
    });
    expect(last.trackId).toBe(picked.trackId);
    expect(truth).toMatchObject({ delivered: true, part: "in the region" });
    for (const axis of [0, 1, 2]) expect(last.seenAtM[axis]).toBeCloseTo(truth.atM[axis], 2.5);
    expect(frames.length).toBeLessThan(last.atMs / 50 - 2);
  });

  test("a stuck part leaves with the open gripper", async () => {
    const { last, truth } = await deliver({ first: (robot) => robot.stick() });
    expect(last).toMatchObject({ holding: true, gripperOpen: true, movesWithGripper: true });
    expect(truth).toMatchObject({ delivered: false, part: "in the gripper" });
  });

  test("a part that slips on the way is no longer held", async () => {
    const { arrived, truth } = await deliver({ carrying: (robot) => robot.drop() });
    expect(arrived.holding).toBe(false);
    expect(truth).toMatchObject({ delivered: false, part: "elsewhere" });
  });

  test("a look-alike passes for a part that bounced out, but for its track and the region", async () => {
    const { picked, arrived, last, truth } = await deliver({
      first: (robot) => robot.addLookAlike(),
    });
    expect([arrived.regionEmpty, last.trackId, truth.delivered]).toEqual([false, picked.trackId, true]);
    const both = await deliver({ first: (robot) => [robot.addLookAlike(), robot.drop()] });
    expect(both.last).toMatchObject({ inRegion: true, gripperOpen: true, movesWithGripper: false });
    expect(both.last.trackId).not.toBe(both.picked.trackId);
    expect(both.truth.delivered).toBe(false);
  });

  test("the camera does not see what it has turned away from", async () => {
    const { frames, drive } = await world();
    drive([0, 0, 1], 2.5);
    expect(frames[0].seenAtM[0]).toBeCloseTo(0.85, 2);
    expect(frames.at(-1)).toMatchObject({ trackId: null, seenAtM: undefined, holding: false });
  });

  test("nothing is known of a hidden part", async () => {
    const { arrived, last } = await deliver({ carrying: (robot) => robot.hide() });
    expect(arrived.holding).toBe("unknown");
    expect(last).toMatchObject({
      trackId: null,
      inRegion: "unknown",
      regionEmpty: "unknown",
      seenAtM: undefined,
    });
  });
});
