import { statSync } from "node:fs";
import {
  audit,
  createRuntime,
  createWorkerRuntime,
  loadCell,
  policyAt,
  type RuntimeBase,
  type Summary,
  simulate,
  standIn,
} from "../../src/index.ts";
import { newFolder } from "../measure.ts";
import { Attendant } from "./attendant.ts";
import { type Trend, trendsOf } from "./flatness.ts";
import { Sampler } from "./sampler.ts";
import { faultsOver, ROUND_S } from "./schedule.ts";
import { UnsteadyServer } from "./server.ts";

const LEAST_MOVING_SHARE = 0.7;
const LEAST_MOVING_SHARE_OF_A_ROUND = 0.25;
/** A fault that left none of these behind never reached the runtime. */
const SIGNS_OF_FAULTS = [
  "NON_FINITE",
  "DISCONTINUOUS",
  "POLICY_LOST",
  "POLICY_TIMEOUT",
  "TAKEOVER",
  "EXTERNAL_STOP",
];

export interface Plan {
  readonly rounds: number;
  readonly seed: number;
  readonly priority?: number;
  readonly signal: AbortSignal;
  tell(progress: string): void;
}

export interface Report {
  readonly figures: Readonly<Record<string, unknown>>;
  readonly trends: readonly Trend[];
  readonly failures: readonly string[];
}

function failuresOfRun({ reasons, idleFaults }: Summary, moving: number, worst: number): (string | false)[] {
  return [
    idleFaults.length > 0 && `${idleFaults.length} faults never came.`,
    ...SIGNS_OF_FAULTS.map((code) => !reasons[code] && `No fault led to ${code}.`),
    !(moving >= LEAST_MOVING_SHARE) && "The arm stood still too much of the time.",
    !(worst >= LEAST_MOVING_SHARE_OF_A_ROUND) && "The arm stood still for most of one round.",
  ];
}

async function soak(runtime: RuntimeBase, plan: Plan, clock: Summary["clock"]): Promise<Report> {
  const { rounds, signal } = plan;
  const sampler = await Sampler.watch(runtime, rounds, plan.tell);
  // In real time a sample pauses the control thread, so the stop is not reset before it is over.
  const { presses, movingShares } = new Attendant(runtime, rounds, () => clock === "paced" && sampler.isBusy);
  const errors = new Set<string>();
  runtime.errors$.subscribe((error) => errors.add(String(error)));
  // The threads must outlive the last sample, so the run has no duration of its own.
  runtime.states$.subscribe(({ t }) => t >= 1000 * rounds * ROUND_S && !sampler.isBusy && runtime.close());
  const summary = await runtime.run({ attended: true, signal });
  signal.throwIfAborted();
  const trends = trendsOf(sampler.finish());
  plan.tell("Auditing the record.");
  const { passed, ticks, problem, promises, unchecked } = await audit(String(summary.record));
  const movingShare = movingShares.reduce((sum, share) => sum + share) / rounds;
  const worstRoundShare = Math.min(...movingShares);
  const failures = [
    ...errors,
    trends.length === 0 && "There are too few samples to show a trend.",
    ...failuresOfRun(summary, movingShare, worstRoundShare),
    ...trends.map(({ name, isFlat }) => !isFlat && `Not flat: ${name}.`),
    !passed && `The audit failed. ${problem ?? ""}`,
    ...Object.entries(promises).map(
      ([name, { first }]) => first && `${name} at ${first.t} ms: ${first.message}`,
    ),
  ].filter((failure) => typeof failure === "string");
  const { reasons, latenessMs } = summary;
  const recordMb = statSync(String(summary.record)).size / 1e6;
  const figures = { ticks, recordMb, movingShare, worstRoundShare, presses, reasons, latenessMs, unchecked };
  return { figures: { ...figures, auditPassed: passed }, trends, failures };
}

async function setting({ rounds, seed }: Plan) {
  return { cell: await loadCell("follow"), seed, faults: faultsOver(rounds, seed), record: newFolder() };
}

export async function soakSimulated(plan: Plan): Promise<Report> {
  const options = await setting(plan);
  const { cell, seed } = options;
  const [robot, policy] = [await simulate(cell, { seed }), standIn(cell, { seed })];
  return soak(await createRuntime({ ...options, robot, policy }), plan, "virtual");
}

export async function soakReal(plan: Plan): Promise<Report> {
  const options = await setting(plan);
  const server = await UnsteadyServer.open(plan.seed);
  try {
    const policy = await policyAt(server.url, options.cell);
    const runtime = await createWorkerRuntime({ ...options, policy, priority: plan.priority });
    let dueS = ROUND_S / 5;
    runtime.states$.subscribe(({ t }) => {
      if (t < 1000 * dueS || dueS > plan.rounds * ROUND_S) return;
      dueS += ROUND_S;
      server.upset();
    });
    const report = await soak(runtime, plan, "paced");
    return { ...report, figures: { ...report.figures, server: server.upsets } };
  } finally {
    await server.close();
  }
}
