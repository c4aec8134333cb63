import type { Case } from "../../dist/src/testing/api.js";

/** Runs the cases in order. Returns each failure's message, by name. Skipped ones are left out. */
export async function failuresOf(cases: readonly Case[]) {
  const failures: Record<string, string> = {};
  for (const { name, skip, run } of cases) {
    if (!skip) await run().catch((error) => Object.assign(failures, { [name]: error.message }));
  }
  return failures;
}

export const named = (cases: readonly Case[], start: string) =>
  cases.find(({ name }) => name.startsWith(start)) as Case;

/** Is wherever it was last told to be. `changes` go over each reading. */
export function idealRobot(cell, changes = (_reading) => ({})) {
  let q = [...cell.robot.home];
  return {
    simulated: true,
    read: (atMs) => ({ q, atMs, ...changes({ q, atMs }) }),
    write(position) {
      q = [...position];
    },
  };
}
