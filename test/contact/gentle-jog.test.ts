import { expect, it } from "vitest";
import { Bus } from "../../actors/bus.ts";
import { GentleJog } from "../../actors/human/gentle-jog.ts";
import { readyCell } from "../charts/cells.ts";

const cell = await readyCell("insert");

it.each([
  [undefined, 1],
  [16, 0],
])("with a skill's force limit of %s N, a jog into 10 N keeps a share of %i", (maxForceN, share) => {
  const jog = new GentleJog({ cell, skill: { maxForceN }, bus: new Bus() }, cell.contact);
  for (const [t, pushN] of [0, 10].entries()) {
    const state = { cycle: t, t, wrenchT: t, q: cell.robot.home, tool: [0, 0, 0] };
    jog.see({ ...state, wrench: [0, 0, -pushN, 0, 0, 0] }, false, t > 0);
  }
  expect(jog.share([0, 0, 0.01, 0, 0, 0])).toBe(share);
});
