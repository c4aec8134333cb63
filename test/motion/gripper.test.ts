import { describe, expect, it } from "vitest";
import type { Route } from "../../actors/motion/route.ts";
import { finish } from "../../actors/work.ts";
import { chunkOf, Player } from "./player.ts";
import { armLimits } from "./rig.ts";

const openHand = (): Player =>
  new Player(armLimits({ count: 2, gripper: true, velocity: 4, acceleration: 40, jerk: 2000 }), 500, [0, 1]);

/** The arm moves steadily, and the gripper is asked past closed during each span of actions. */
const closing = (origin: readonly number[], ...spans: [number, number][]): Route =>
  chunkOf(origin, 50, (index) => [
    origin[0] + 0.01 * (index + 1),
    spans.some(([from, to]) => index >= from && index < to) ? -0.2 : 1,
  ]);

function events(player: Player): string[] {
  const states = player
    .trace(1)
    .flatMap((width) => (width < 0.03 ? ["closed"] : width > 0.97 ? ["open"] : []));
  return states.filter((state, index) => state !== states[index - 1]);
}

describe("a gripper", () => {
  it("completes brief events in order without slowing the arm", () => {
    const player = openHand();
    const path = player.prepare(closing([0, 1], [2, 4], [6, 8]));
    expect([path.slowedBy, path.clampedBy]).toEqual([null, null]);
    player.install(path);
    player.play(1000);
    expect(player.position[0]).toBeGreaterThan(0.29);
    player.playOut();
    expect(events(player)).toEqual(["open", "closed", "open", "closed", "open"]);
  });

  it.each([
    ["loses no skipped event", []],
    ["does not repeat a skipped event that was played", [[2, 5]]],
  ] as [string, [number, number][]][])("%s", (_, spansPlayed) => {
    const player = openHand();
    player.admit(closing([0, 1], ...spansPlayed));
    const splice = player.ask(400, (observed) => closing(observed, [3, 6]));
    expect(splice.skippedActions).toBeGreaterThan(8);
    player.playOut();
    expect(events(player)).toEqual(["open", "closed", "open"]);
  });

  it("is never averaged", () => {
    const player = openHand();
    player.admit(closing([0, 1]));
    const path = finish(player.queue.fit(closing([0, 1], [10, 50])));
    expect(player.queue.blend(path, 0, 0.5, player.state)).toBe(true);
    expect(new Set(path.points.filter((_, at) => at % 2 === 1))).toEqual(new Set([0, 1]));
  });

  it("keeps squeezing an object that holds it open", () => {
    const player = new Player(armLimits({ count: 2, gripper: true }), 500, [0, 0]);
    player.admit(closing([0, 0.3], [0, 50]));
    player.playOut();
    expect(Math.max(...player.trace(1))).toBe(0);
  });

  it("drops its waiting events on clear", () => {
    const player = openHand();
    player.admit(closing([0, 1], [0, 1]));
    player.play(80);
    player.queue.clear();
    player.play(200);
    player.admit(closing(player.position));
    player.playOut();
    expect(events(player)).toEqual(["open"]);
  });
});
