import type { ExecutorReport } from "../inputs.ts";

type Acknowledgement = Pick<ExecutorReport, "lease" | "epoch" | "mode">;

/** The first executor's report, if every executor has last said the same. `verify` explores with this too. */
export function agreedOf<Report extends Acknowledgement>(reports: readonly (Report | null)[]): Report | null {
  const [first] = reports;
  const agrees = (other: Report | null): boolean =>
    other?.lease === first?.lease && other?.epoch === first?.epoch && other?.mode === first?.mode;
  return reports.every(agrees) ? first : null;
}
