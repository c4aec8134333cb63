import { expect, test } from "vitest";
import { Basin } from "../../actors/basin/basin.ts";
import { resolveWorld } from "../../actors/cell/resolve-world.ts";
import { Clearance } from "../../actors/geometry/clearance.ts";
import { Placement } from "../../actors/geometry/placement.ts";
import { Planner } from "../../actors/geometry/planner.ts";
import { quaternionFromRpy } from "../../actors/geometry/pose.ts";
import { StepLimits } from "../../actors/motion/limits.ts";
import { MotionState } from "../../actors/motion/state.ts";
import { Random } from "../../actors/random.ts";
import { finish } from "../../actors/work.ts";
import { loadCell } from "../../src/cell/load-cell.ts";

/** Where the wrist passes when the base stands too far to one side. */
const POST = { shape: "box", sizeM: [0.02, 0.02, 0.6], atM: [0.66, 0.09, 0.3] };
const withPost = (post) => ({ world: { obstacles: { post } } });
const station = (pick) => ({ mission: { stations: { pick } } });
const basinWith = (basin) => ({ mission: { basin } });
const deliver = await loadCell("deliver");
const posted = await loadCell("deliver", { overrides: withPost(POST) });

/** A thing that stands upright in the map, from a frame that is only moved and turned about z. */
function seenFrom([x, y, z, yaw], { atM, rpyRad }) {
  const [dx, dy] = [atM[0] - x, atM[1] - y];
  return {
    atM: [Math.cos(yaw) * dx + Math.sin(yaw) * dy, Math.cos(yaw) * dy - Math.sin(yaw) * dx, atM[2] - z],
    rpyRad: [rpyRad[0], rpyRad[1], rpyRad[2] - yaw],
  };
}

function isInView({ atM, rpyRad: [, pitch, yaw], fovRad }, inBase) {
  const [level, left, height] = seenFrom([...atM, yaw], inBase).atM;
  const ahead = level * Math.cos(pitch) - height * Math.sin(pitch);
  const up = level * Math.sin(pitch) + height * Math.cos(pitch);
  return Math.abs(left) <= ahead * Math.tan(fovRad[0] / 2) && Math.abs(up) <= ahead * Math.tan(fovRad[1] / 2);
}

/** Rebuilds the cell as a fixed arm's, and plans the whole reach from home. */
function bruteForce(cell, name, [x, y, yaw]) {
  const { base, mission, world, model, limits, robot } = cell;
  const { target, approachM, touch, holding } = mission.stations[name];
  const fromBase = (thing) => seenFrom([x, y, 0, yaw], thing);
  const fromArm = (inBase) => ({ ...inBase, ...seenFrom([...base.armAt.atM, 0], inBase) });
  if (!isInView(mission.basin.camera, fromBase(world.frames[target]))) return "view";
  const { atM, rpyRad } = fromArm(fromBase(world.frames[target]));
  if (Math.abs(Math.atan2(atM[1], atM[0])) > mission.basin.pan.limitRad) return "pan";
  const obstacles = Object.fromEntries([
    ...Object.entries(world.obstacles).map(([key, one]) => [key, fromArm({ ...one, ...fromBase(one) })]),
    ...Object.entries(base.body).map(([key, one]) => [key, fromArm(one)]),
  ]);
  const fixed = resolveWorld({ world: { ...world, obstacles } });
  const clearance = new Clearance(model, fixed, new StepLimits(limits, robot.rateHz));
  const part = world.parts[holding];
  const held = part && {
    name: holding,
    shape: { kind: "box", halfSizeM: part.sizeM.map((side) => side / 2) },
    pose: { position: part.grasp.atM, quaternion: [0, 1, 0, 0] },
  };
  clearance.configure(touch, held ?? null);
  const planner = new Planner(model, limits, clearance);
  const above = (height) => ({
    position: [atM[0], atM[1], atM[2] + height],
    quaternion: quaternionFromRpy(rpyRad),
  });
  const way = finish(planner.planTo(robot.home, above(approachM[2]), new Random(1, "brute")));
  const down = way.corners ? finish(planner.straightTo(way.corners.at(-1), above(0), 0.004)) : way;
  return down.corners ? "inside" : down.code === "COLLISION" ? "collision" : "reach";
}

function arrivals({ mission }, name, count) {
  const random = new Random(7, name);
  const [x, y, yaw] = mission.stations[name].pose;
  const { toleranceM, toleranceRad } = mission.navigation;
  return Array.from({ length: count }, () => {
    const [offM, bearing] = [toleranceM * Math.sqrt(random.uniform()), random.uniform(-Math.PI, Math.PI)];
    const turn = random.uniform(-toleranceRad, toleranceRad);
    return [x + offM * Math.cos(bearing), y + offM * Math.sin(bearing), yaw + turn];
  });
}

test.each([
  ["pick", deliver, "pan"],
  ["place", deliver, "reach"],
  ["pick", posted, "collision"],
])("%s: holds no pose that brute force fails, and most that it passes (%#)", (name, cell, cause) => {
  const basin = new Basin(cell, name);
  const poses = arrivals(cell, name, 80);
  const truths = poses.map((pose) => bruteForce(cell, name, pose));
  const admitted = truths.filter((_, index) => basin.contains(poses[index]));
  expect(new Set(admitted)).toEqual(new Set(["inside"]));
  expect(admitted.length).toBeGreaterThan(0.5 * truths.filter((truth) => truth === "inside").length);
  // So navigation's tolerance is wider than the basin.
  expect(truths).toContain(cause);
});

test("a yaw is the same a turn later, and a pose that is no number is outside", () => {
  const basin = new Basin(deliver, "place");
  const [x, y, yaw] = deliver.mission.stations.place.pose;
  expect(basin.contains([x, y, yaw - 2 * Math.PI])).toBe(true);
  expect(basin.contains([x, y, yaw + Math.PI])).toBe(false);
  expect(basin.contains([Number.NaN, y, yaw])).toBe(false);
});

test("the gate's check forgets what it measured where the base stood before", () => {
  const stance = { placement: Placement.of(posted, [-2, 0, 0]) };
  const limits = new StepLimits(posted.limits, posted.robot.rateHz);
  const clearance = new Clearance(posted.model, resolveWorld(posted), limits, { stance });
  const swinging = new MotionState(limits.count);
  swinging.restAt(posted.robot.home);
  swinging.velocity[0] = 1.9 * limits.periodS;
  const stopFrom = (basePose) => {
    stance.placement = Placement.of(posted, basePose);
    return clearance.checkStop(swinging)?.message ?? "clear";
  };
  expect(stopFrom([-2, 0, 0])).toBe("clear");
  expect(stopFrom([0.51, 0.02, 0])).toContain("post");
  expect(stopFrom([-2, 0, 0])).toBe("clear");
});

test("judging comes in small slices", () => {
  const slices = [...new Basin(deliver, "place").judge(deliver.mission.stations.place.pose)];
  expect(slices.length).toBeGreaterThan(9);
  expect(Math.max(...slices)).toBeLessThanOrEqual(50);
});

test.each([
  [station({ pose: [-1, 0, 0] }), "mission.stations.pick: its capture basin is empty"],
  [basinWith({ pan: { joint: "waste" } }), 'there is no joint "waste". Use one of: waist'],
  [basinWith({ camera: { rangeM: [2, 1] } }), "Give the nearest distance first."],
  [basinWith({ grid: { stepM: 0.005, stepRad: 0.01 } }), "Take larger steps."],
  [station({ target: "bin" }), 'there is no frame "bin". Use one of: shelf, drop.'],
  [station({ pose: [0.4, 0, 90] }), "Is it in degrees? Write 1.5708."],
  [station({ holding: "cup" }), 'there is no part "cup"'],
  [withPost({ ...POST, sizeM: [0.3, 0.3, 2], atM: [0.5, 0, 0] }), "with the arm stowed there"],
  [{ base: { body: { mast: { shape: "box", sizeM: [0.3, 0.3, 2] } } } }, "robot.home: in this pose"],
])("a cell is refused for %j", async (overrides, wording) => {
  await expect(loadCell("deliver", { overrides }).then(() => "loaded")).rejects.toThrow(wording);
});

test("an obstacle at the map's origin is not in the way of home", async () => {
  const post = { ...POST, sizeM: [0.1, 0.1, 2], atM: [0.05, 0, 0] };
  await expect(loadCell("deliver", { overrides: withPost(post) })).resolves.toBeDefined();
});
