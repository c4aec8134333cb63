import { describe, expect, it } from "vitest";
import { routeThrough } from "../../actors/motion/route.ts";
import { Player } from "./player.ts";
import { armLimits } from "./rig.ts";

function distanceToLeg(point: readonly number[], from: readonly number[], to: readonly number[]): number {
  const [x, y, dx, dy] = [point[0] - from[0], point[1] - from[1], to[0] - from[0], to[1] - from[1]];
  const part = Math.max(0, Math.min(1, (x * dx + y * dy) / (dx * dx + dy * dy) || 0));
  return Math.hypot(x - part * dx, y - part * dy);
}

const arc = Array.from({ length: 100 }, (_, at) => [
  0.3 * Math.sin(at / 20),
  0.3 - 0.3 * Math.cos(at / 20),
  0,
]);
const zigzag = Array.from({ length: 9 }, (_, at) => [2.5 * (at % 2), 0.2 * at, 0]);
const square = [0, 1, 3, 2].map((corner) => [corner & 1, corner >> 1, 0]);
const stay = [0.1, 0.2, 0.5];

describe.each([30, 500])("a plan at %d Hz", (rateHz) => {
  it.each([
    ["square corners", square, 1, 3500],
    ["a dense arc", arc, 0.5, 2200],
    ["a long slow zigzag", zigzag, 0.25, 48_000],
    ["the gripper alone", [stay, [0.1, 0.2, 1]], 0.5, 1200],
    ["no motion", [stay, stay], 0.5, 300],
  ])("follows %s closely, at its speed, to its exact end", (_, corners, speedFraction, mostMs) => {
    const player = new Player(armLimits({ count: 3, gripper: true }), rateHz, corners[0]);
    const route = routeThrough(corners, player.joints, speedFraction);
    expect(route.count).toBeLessThanOrEqual(1000);
    expect(player.admit(route)).toMatchObject({ skippedActions: 0, gap: 0 });
    player.playOut(mostMs);
    expect(player.position).toEqual(corners.at(-1));
    let [stray, speed] = [0, 0];
    for (const [tick, pose] of player.sent.entries()) {
      stray = Math.max(
        stray,
        Math.min(...corners.slice(1).map((to, at) => distanceToLeg(pose, corners[at], to))),
      );
      speed = Math.max(
        speed,
        ...pose.map((value, joint) => Math.abs(value - (player.sent[tick - 1] ?? pose)[joint])),
      );
    }
    expect(stray).toBeLessThan(0.002);
    expect(speed * rateHz).toBeLessThan(2 * speedFraction * 1.02);
  });
});
