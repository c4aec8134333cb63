// What the tests get in the place of Vitest: its `expect`, and lists where it has a runner.
import { format } from "node:util";

export { expect } from "vitest";

export interface Test {
  readonly name: string;
  readonly run: () => unknown;
}
type Body = (...row: unknown[]) => unknown;
type Declare = (name: string, body: Body) => void;

export const collected: Test[] = [];

const withEach = (declare: Declare): Declare =>
  Object.assign(declare, {
    each: (rows: unknown[]) => (name: string, body: Body) => {
      for (const row of rows.map((row) => (Array.isArray(row) ? row : [row])))
        declare(format(name, ...row.slice(0, name.split("%").length - 1)), () => body(...row));
    },
  });

export const describe: Declare = withEach((_, body) => void body());
export const it: Declare = withEach((name, run) => void collected.push({ name, run }));
