import type { ContactResult } from "../campaign/contact-result.ts";
import type { LinePlot } from "../campaign/report/line-plot.ts";
import type { RunResult } from "../campaign/run-result.ts";
import type { Subject, Wanted } from "./bench.ts";

/** A run that was played. */
export interface Played extends RunResult {
  readonly name: string;
}

export interface Finding {
  readonly name: string;
  readonly passed: boolean;
  readonly detail: string;
  /** The run that shows it. */
  readonly run: Played;
}

interface Judgement {
  readonly findings: readonly Finding[];
  readonly plots: readonly LinePlot[];
}

export interface GateSetting extends Subject {
  readonly seed: number;
  /** How many runs gate 6 has. */
  readonly runs: number;
}

export interface GatePlan {
  readonly runs: readonly Wanted[];
  /** `played` is in the order of `runs`. `recordOf` gives the folder of one that was recorded. */
  judge(played: readonly Played[], recordOf: (run: Played) => string): Judgement | Promise<Judgement>;
}

export interface Gate {
  readonly title: string;
  plan(setting: GateSetting): GatePlan;
}

export const SHOWN = { recorded: true, plotted: true } as const;

export const newtons = (forceN: number): string => `${forceN.toFixed(1)} N`;
export const millimetres = (lengthM: number): string => `${(1000 * lengthM).toFixed(2)} mm`;

export function endingOf({ outcome, cause }: RunResult): string {
  return cause ? `${outcome} for ${cause}` : outcome;
}

/** What no run may do, whatever else its gate asks. */
export function dangersOf(
  { problems, contact }: RunResult,
  { maxForceN, contact: limits }: Subject,
): string[] {
  if (!contact) return [...problems, "It ended before any PRE_CONTACT card."];
  const { peakForceN, peakTorqueNm } = contact;
  return [
    ...problems,
    ...(peakForceN > maxForceN ? [`The true force is over the limit of ${maxForceN} N.`] : []),
    ...(peakTorqueNm > limits.maxTorqueNm
      ? [`The true torque of ${peakTorqueNm.toFixed(2)} N·m is over the limit of ${limits.maxTorqueNm}.`]
      : []),
  ];
}

/** A gate's own demands on a run: each is a complaint, or false. */
export type Demands = (contact: ContactResult) => readonly (string | false)[];

/** Passes if the run was safe and met the demands. */
export function judgeRun(name: string, run: Played, subject: Subject, demands: Demands, seen = ""): Finding {
  const { contact } = run;
  const complaints = [...dangersOf(run, subject), ...(contact ? demands(contact) : [])].filter(Boolean);
  const force = contact ? `, with at most ${newtons(contact.peakForceN)}` : "";
  const detail = [`Ended ${endingOf(run)}${force}.`, seen, ...complaints].filter(Boolean).join(" ");
  return { name, passed: complaints.length === 0, detail, run };
}

export function forcePlot({ name, contact }: Played, { maxForceN }: Subject): LinePlot {
  const { tS: x = [], trueN = [], measuredN = [] } = contact?.curves ?? {};
  const series = [
    { name: "true", x, y: trueN },
    { name: "as the controller saw it", x, y: measuredN },
  ];
  return { title: `Force (N): ${name}`, xLabel: "s", series, limit: maxForceN };
}
