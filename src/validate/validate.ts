import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { keepRun, keptFolderOf } from "../campaign/keep.ts";
import { parseOptions } from "../campaign/options.ts";
import type { Kit } from "../campaign/plan.ts";
import type { LinePlot } from "../campaign/report/line-plot.ts";
import { Runner } from "../campaign/runner.ts";
import { writeJson } from "../trial/json-file.ts";
import { tupleOf } from "../trial/tuple.ts";
import { Bench, type BenchOptions, benchSchema } from "./bench.ts";
import type { Finding, Gate, GatePlan, Played } from "./gate.ts";
import { faultsGate } from "./gates/faults.ts";
import { freeSpaceGate } from "./gates/free-space.ts";
import { heldOutGate } from "./gates/held-out.ts";
import { replayGate } from "./gates/replay.ts";
import { softContactGate } from "./gates/soft-contact.ts";
import { sweepGate } from "./gates/sweep.ts";
import { renderValidation } from "./report.ts";
import {
  GATE_NUMBERS,
  type GateCheck,
  type GateResult,
  VALIDATION_FILE,
  type Validation,
  verdictOf,
} from "./result.ts";

type GateNumber = GateResult["gate"];

const GATES: Readonly<Record<GateNumber, Gate>> = {
  1: replayGate,
  2: freeSpaceGate,
  3: softContactGate,
  4: faultsGate,
  5: sweepGate,
  6: heldOutGate,
};

/** The gates are played with no checkpoint and no driver, so their tuple names neither. */
const NO_POLICY = { identity: { checkpoint: "stand-in", configHash: "scripted" }, driver: "simulator" };

export interface ValidateOptions extends BenchOptions {
  /** From 1 to 6. By default all. */
  readonly gates?: readonly number[];
  /** How many runs gate 6 has. Default 40. */
  readonly runs?: number;
}

const optionsSchema = benchSchema.extend({
  gates: z
    .array(z.literal(GATE_NUMBERS))
    .min(1)
    .default([...GATE_NUMBERS]),
  runs: z.int().min(1).max(10_000).default(40),
});

interface Planned extends Pick<GatePlan, "judge"> {
  readonly gate: GateNumber;
  readonly indices: readonly number[];
}

/** A check that failed always has a trace, so its run is played again if it was not recorded. */
async function checkOf({ run, ...finding }: Finding, kit: Kit, folder: string): Promise<GateCheck> {
  const trace = keptFolderOf(run);
  const story = join(folder, trace, "story.yaml");
  if (!finding.passed && !existsSync(story)) await keepRun(kit, story, run, true);
  return { ...finding, trace: existsSync(story) ? trace : null };
}

async function judgeGate(
  { gate, indices, judge }: Planned,
  results: ReadonlyMap<number, Played>,
  kit: Kit,
  folder: string,
): Promise<{ result: GateResult; plots: readonly LinePlot[] }> {
  const played = indices.flatMap((index) => results.get(index) ?? []);
  const checks: GateCheck[] = [];
  const isWhole = played.length === indices.length;
  const { findings = [], plots = [] } = isWhole
    ? await judge(played, (run) => join(folder, keptFolderOf(run)))
    : {};
  for (const finding of findings) checks.push(await checkOf(finding, kit, folder));
  if (!isWhole) {
    const detail = `Only ${played.length} of ${indices.length} runs were played. Repeat the command for the rest.`;
    checks.push({ name: "interrupted", passed: false, detail, trace: null });
  }
  const seeds = [...new Set(played.map(({ seed }) => seed))];
  return { result: { gate, title: GATES[gate].title, verdict: verdictOf(checks), seeds, checks }, plots };
}

/**
 * Takes a contact cell through the validation gates in simulation, and writes the result, a report and the traces.
 * @throws InputError if an option or the cell is wrong, the cell makes no contact, or the folder has another plan.
 */
export async function validate(given: ValidateOptions = {}): Promise<Validation> {
  const options = parseOptions(optionsSchema, given);
  const { seed, runs, set, faults } = options;
  const bench = new Bench(options);
  const subject = await bench.subject();
  const planned: Planned[] = [];
  for (const gate of GATE_NUMBERS.filter((number) => options.gates.includes(number))) {
    const plan = GATES[gate].plan({ ...subject, seed, runs });
    const indices: number[] = [];
    for (const run of plan.runs) indices.push(await bench.add(run));
    planned.push({ gate, indices, judge: plan.judge });
  }
  const kit = bench.kit();
  const { reins, variants, cases = [] } = kit.plan;
  const results = new Map<number, Played>();
  const runner = new Runner("validation", kit, options, (result) =>
    results.set(result.index, { ...result, name: cases[result.index].name }),
  );
  return runner.run(async () => {
    const { folder, planHash } = runner;
    const judged = [];
    for (const gate of planned) judged.push(await judgeGate(gate, results, kit, folder));
    const gates = judged.map(({ result }) => result);
    const { cellHash, sceneHash, skill } = variants[0];
    const validation: Validation = {
      version: 1,
      passed: gates.every(({ verdict }) => verdict === "PASS"),
      complete: results.size === cases.length,
      cell: options.cell,
      pinned: {
        reins,
        cellHash,
        sceneHash,
        planHash,
        set,
        faults,
        tuple: tupleOf(subject.cell, { ...NO_POLICY, skill }),
      },
      gates,
      folder,
      report: join(folder, "report.html"),
    };
    await writeFile(
      validation.report,
      renderValidation(
        validation,
        judged.map(({ plots }) => plots),
      ),
    );
    await writeJson(join(folder, VALIDATION_FILE), validation);
    return validation;
  });
}
