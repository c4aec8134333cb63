import { Kinematics } from "../../dist/actors/geometry/kinematics.js";
import { createRuntime, loadCell, simulate, standIn } from "../../dist/src/index.js";
import type { LoadOptions } from "../../src/cell/load-cell.ts";

import type { SurfaceTruth } from "../../src/sim/simulator.ts";

export interface Sample {
  readonly t: number;
  readonly card: string | null;
  /** The true force along the true normal. */
  readonly normalN: number;
  /** Of the tool point below the true surface. */
  readonly depthM: number;
}

/** Runs `wipe` through the whole runtime, and keeps what really happened at the plate. */
export async function wipe(seed: number, options: LoadOptions = {}, record?: string) {
  const cell = await loadCell("wipe", options);
  const robot = await simulate(cell, { seed });
  const { extension } = options;
  const runtime = await createRuntime({
    cell,
    robot,
    policy: standIn(cell, { seed }),
    seed,
    record,
    extension,
  });
  const { normal, atM } = robot.surface as SurfaceTruth;
  const along = (vector: ArrayLike<number>) =>
    normal.reduce((sum, part, axis) => sum + part * vector[axis], 0);
  const kinematics = new Kinematics(cell.model);
  const samples: Sample[] = [];
  const faults: { t: number; code: string; message?: string }[] = [];
  let card: string | null = null;
  runtime.commands$.subscribe((command) => {
    card = command.card;
  });
  runtime.reasons$.subscribe(
    ({ t, code, message, response }) => response && faults.push({ t, code, message }),
  );
  runtime.states$.subscribe(({ t, q, tool, trueWrench }) => {
    kinematics.update(q);
    const rotation = kinematics.toolRotation;
    const force = [0, 3, 6].map((row) =>
      [0, 1, 2].reduce((sum, k) => sum + rotation[row + k] * (trueWrench?.[k] ?? Number.NaN), 0),
    );
    samples.push({ t, card, normalN: along(force), depthM: along(atM) - along(tool) });
  });
  const { outcome } = await runtime.run();
  return { outcome, samples, faults, normal };
}

export function extent(samples: readonly Sample[]): [number, number] {
  const forces = samples.map(({ normalN }) => normalN).sort((a, b) => a - b);
  return [forces[0], forces[forces.length - 1]];
}
