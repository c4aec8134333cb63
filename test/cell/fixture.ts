import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, sep } from "node:path";
import { expect } from "vitest";
import type { Cell } from "../../actors/cell/cell.ts";
import { type LoadOptions, loadCell } from "../../src/cell/load-cell.ts";
import { InputError } from "../../src/errors.ts";

/** Upright at zero, with the tool 0.7 m up. */
export const MODEL = `<mujoco>
  <compiler angle="radian"/>
  <worldbody>
    <body name="upper_arm" pos="0 0 0.1">
      <joint name="shoulder" axis="0 1 0" range="-2 2"/>
      <geom type="capsule" size="0.02" fromto="0 0 0 0 0 0.3"/>
      <body name="forearm" pos="0 0 0.3">
        <joint name="elbow" axis="0 1 0" range="-2.5 2.5"/>
        <geom type="capsule" size="0.02" fromto="0 0 0 0 0 0.25"/>
        <site name="tip" pos="0 0 0.3"/>
        <body name="finger" pos="0 0 0.28">
          <joint name="grip" type="slide" axis="0 1 0" range="0 0.04"/>
          <geom size="0.005"/>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>`;

export const CELL = `version: 1
name: bench
robot:
  model: arm.xml
  tool: tip
  rateHz: 500
  joints:
    shoulder: { velocity: 2, acceleration: 10, jerk: 500 }
    elbow: { velocity: 2, acceleration: 10, jerk: 500 }
    grip: { velocity: 0.1, acceleration: 2, jerk: 100, gripper: { open: 0.03, closed: 0 } }
  home: [0, 0.5, 0.03]
world:
  workspace: { minM: [-1, -1, 0], maxM: [1, 1, 1] }
  obstacles:
    table: { shape: plane }
    door: { shape: sphere, radiusM: 0.1, atM: [-0.5, 0, 0.4], keepOut: true }
  frames:
    mouth: { atM: [0.4, 0, 0.1] }
  parts:
    peg: { shape: box, sizeM: [0.02, 0.02, 0.07] }
`;

export type Edit = readonly [from: string, to: string];

export function edited(text: string, ...edits: readonly Edit[]): string {
  return edits.reduce((result, [from, to]) => {
    expect(result).toContain(from);
    return result.replace(from, () => to);
  }, text);
}

export const root = mkdtempSync(join(tmpdir(), "reins-cell-"));

/** Writes `cell.yaml` and `arm.xml` to a new folder, and returns the first one's path. */
export function writeCell(content: string | Uint8Array, model = MODEL): string {
  const folder = mkdtempSync(join(root, "case-"));
  writeFileSync(join(folder, "arm.xml"), model);
  writeFileSync(join(folder, "cell.yaml"), content);
  return join(folder, "cell.yaml");
}

export function load(text: string, options?: LoadOptions): Promise<Cell> {
  return loadCell(writeCell(text), options);
}

/** The lines of the refusal, with paths shortened to start from the cell's folder. */
export async function refusalOf(source: string, options?: LoadOptions): Promise<string[]> {
  const error: unknown = await loadCell(source, options).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return (error as InputError).message.replaceAll(join(source, "..") + sep, "").split("\n");
}

/** Expects one problem, on the line marked `#!`, whose text after the place contains `wording`. */
export async function expectProblem(text: string, wording: string, model = MODEL): Promise<void> {
  const line = text.split("\n").findIndex((written) => written.includes("#!")) + 1;
  const lines = await refusalOf(writeCell(text, model));
  expect(lines).toEqual([expect.stringContaining(wording)]);
  expect(lines[0]).toMatch(new RegExp(`^cell\\.yaml:${line}:\\d+: `));
}

/** Marks the line where an edit's new text ends, unless the text has its own mark. */
export function marked(text: string, ...edits: readonly Edit[]): string {
  const [from, to] = edits[edits.length - 1];
  const before = edited(text, ...edits.slice(0, -1));
  const result = edited(before, [from, to]);
  if (result.includes("#!")) return result;
  const end = result.indexOf("\n", before.indexOf(from) + to.length);
  return `${result.slice(0, end)} #!${result.slice(end)}`;
}
