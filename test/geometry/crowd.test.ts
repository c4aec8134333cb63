import { describe, expect, it } from "vitest";
import { JointBox } from "../../actors/geometry/clearance/joint-box.ts";
import { PairList } from "../../actors/geometry/clearance/pairs.ts";
import { Scene } from "../../actors/geometry/clearance/scene.ts";
import { Clearance } from "../../actors/geometry/clearance.ts";
import { Placement } from "../../actors/geometry/placement.ts";
import { quaternionFromRpy } from "../../actors/geometry/pose.ts";
import { MotionState } from "../../actors/motion/state.ts";
import { Random } from "../../actors/random.ts";
import { finish } from "../../actors/work.ts";
import { arm, box, densely, flat, line, randomPosture, stepLimits, TABLE, worldOf } from "./arm.ts";

const random = new Random(3, "crowd");
const SHAPES = [
  { kind: "box", halfSizeM: [0.1, 0.01, 0.02] },
  { kind: "sphere", radiusM: 0.05 },
  { kind: "cylinder", radiusM: 0.02, halfLengthM: 0.1 },
];

function scattered(count, leastM, mostM) {
  return Array.from({ length: count }, (_, index) => {
    const [turn, awayM] = [random.uniform(0, 7), random.uniform(leastM, mostM)];
    const position = [awayM * Math.cos(turn), awayM * Math.sin(turn), random.uniform(0, 1)];
    const pose = { position, quaternion: quaternionFromRpy([index, 2 * index, 3 * index]) };
    return { ...box(`thing${index}`, position, [1, 1, 1]), shape: SHAPES[index % 3], pose };
  });
}

function unitsOf(work) {
  return [...work].reduce((sum, units) => sum + units, 0);
}

describe("a world of many obstacles", () => {
  it("leaves out only pairs that stay clear, between points and all over a box", () => {
    const list = new PairList(
      new Scene(arm, stepLimits),
      worldOf(TABLE, ...scattered(40, 0.2, 1)),
      undefined,
    );
    const around = new JointBox(7);
    let nearestM = Infinity;
    for (let round = 0; round < 40; round++) {
      const from = randomPosture(random);
      const path = [from, from.map((at, joint) => (joint === round % 3 ? at + (round % 5) * 0.4 : at))];
      around.surround(path, 0, 1);
      const [along, within] = [list.crowd.along(path, 0, 1, 0.02), list.crowd.within(around)];
      expect(along.length).toBeLessThan(list.pairs.length);
      for (const pair of list.pairs.filter((one) => !along.includes(one) || !within.includes(one))) {
        const neededM = pair.clearanceM + (along.includes(pair) ? 0 : 0.02);
        for (const q of densely(path, 0.1))
          nearestM = Math.min(nearestM, pair.measureUnder(q, neededM + 0.05) - neededM);
      }
    }
    expect(nearestM).toBeGreaterThanOrEqual(0);
    expect(nearestM).toBeLessThan(0.05);
  });

  const post = box("post", [0.4, 0, 0.1], [0.01, 0.01, 0.1]);
  const far = scattered(300, 2, 3);
  const across = line([0.4, -0.25, 0.15], [0.4, 0.25, 0.15], 1000);

  const standing = (...obstacles) => new Clearance(arm, worldOf(...obstacles), stepLimits);
  const wall = { ...post, shape: { kind: "plane" } };
  wall.pose = { position: [0, 0.2, 0], quaternion: quaternionFromRpy([Math.PI / 2, 0, 0]) };

  function holdingRod(others) {
    const clearance = standing(...others, box("shelf", [0.4, 0, -0.2], [0.01, 0.01, 0.01]));
    finish(clearance.checkPose(across[0]));
    clearance.configure([], box("rod", [0, 0, 0.21], [0.005, 0.005, 0.2]));
    return clearance;
  }

  function drivenUpToPost(others) {
    const at = (x) => Placement.of({ base: { armAt: { atM: [0, 0, 0], rpyRad: [0, 0, 0] } } }, [x, 0, 0]);
    const stance = { placement: at(0) };
    const inMap = { ...worldOf(), mapped: [...others, box("post", [10.4, 0, 0.1], [0.01, 0.01, 0.1])] };
    const clearance = new Clearance(arm, inMap, stepLimits, { stance });
    expect(finish(clearance.checkPose(across[500]))).toBeNull();
    stance.placement = at(10);
    return clearance;
  }

  it.each([
    ["a post", 500, (others) => standing(...others, post)],
    ["a plane", 1000, (others) => standing(...others, wall)],
    ["what only the held part reaches", 500, holdingRod],
    ["a post that the base has driven up to", 500, drivenUpToPost],
  ])("stops at %s, where it would if that stood alone", (_, hitAt, clearanceAmong) => {
    const [alone, crowded] = [[], far].map((others) => {
      const clearance = clearanceAmong(others);
      const state = new MotionState(7);
      const stoppedAt = across.slice(1).findIndex((q, before) => {
        state.restAt(across[before]);
        state.push(q);
        state.acceleration.fill(0);
        return clearance.checkStop(state) !== null;
      });
      const { code, index } = finish(clearance.sweep(flat(across), across.length));
      return { stoppedAt, code, index, pose: finish(clearance.checkPose(across[hitAt - 1]))?.code };
    });
    expect(alone).toMatchObject({ code: "COLLISION", pose: "COLLISION" });
    expect(alone.stoppedAt).toBeGreaterThan(0);
    expect(crowded).toEqual(alone);
  });

  it("checks a path in little more work for ten times the distant obstacles", () => {
    const path = across.filter((_, index) => index % 20 === 0);
    const [few, many] = [30, 300].map((count) =>
      unitsOf(new Clearance(arm, worldOf(...far.slice(0, count)), stepLimits).sweep(flat(path), path.length)),
    );
    expect(many).toBeLessThan(2 * few);
  });
});
