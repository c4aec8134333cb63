import { expect, test } from "vitest";
import { withPreset } from "../../actors/contract/presets.ts";

test("a gripper's own unit or range takes the place of the preset's range and clip", () => {
  expect(withPreset({ preset: "so101", gripper: { unit: "deg" } }).gripper).toEqual({ unit: "deg" });
  expect(withPreset({ preset: "so101", gripper: { range: [-1, 1] } }).gripper).toEqual({ range: [-1, 1] });
  expect(withPreset({ preset: "so101", gripper: { threshold: 50 } }).gripper).toMatchObject({
    range: [0, 100],
  });
});
