import { join } from "node:path";
import type { BringupManifest } from "../../../actors/bringup/manifest.ts";
import { damageOf, InputError } from "../../errors.ts";
import { openRecord, type RunRecord } from "../../record/reader.ts";
import { auditRecord } from "../auditor.ts";
import { type AuditResult, judgedOver, Ledger, type PromiseName } from "../result.ts";
import { Openings } from "./openings.ts";
import { Permits, permitsFor, type Run } from "./permits.ts";
import { MANIFEST, readManifest } from "./read-manifest.ts";
import { Findings } from "./result.ts";
import { checkSeal } from "./seal.ts";

interface RecordedRun extends Run {
  readonly record: RunRecord;
}

/** A runtime that ended before it had a permit may have left no record. */
async function recordsOf(
  folder: string,
  manifest: BringupManifest,
  findings: Findings,
): Promise<RecordedRun[]> {
  const found: RecordedRun[] = [];
  for (const [node, { lives }] of Object.entries(manifest.nodes))
    for (const life of lives) {
      if (life.record === null) continue;
      const record = await openRecord(join(folder, life.record)).catch(() => null);
      if (record) found.push({ node, life, record });
      else if (permitsFor(manifest, { node, life }).length > 0)
        findings.broke("B4", `${node} had a permit, and its record in "${life.record}" cannot be read.`);
    }
  return found;
}

function merged(results: readonly AuditResult[]): Omit<AuditResult, "passed"> {
  const { promises } = new Ledger();
  for (const result of results)
    for (const name of Object.keys(promises) as PromiseName[]) {
      const [sum, { violations, first }] = [promises[name], result.promises[name]];
      if (first)
        promises[name] = { held: false, violations: sum.violations + violations, first: sum.first ?? first };
    }
  const unchecked =
    results.length > 0
      ? results.flatMap((result) => result.unchecked)
      : ["P1 to P8: no runtime recorded a tick."];
  const ticks = results.reduce((sum, result) => sum + result.ticks, 0);
  return {
    complete: results.every(({ complete }) => complete),
    problem: results.find(({ problem }) => problem)?.problem ?? null,
    ticks,
    promises: judgedOver(ticks, promises),
    unchecked: [...new Set(unchecked)],
  };
}

async function judgeManifest(folder: string, findings: Findings): Promise<[BringupManifest, RecordedRun[]]> {
  try {
    const manifest = readManifest(folder);
    const runs = await recordsOf(folder, manifest, findings);
    const joints = runs.length > 0 ? Object.keys(runs[0].record.header.cell.robot.joints) : null;
    new Openings(manifest, joints, findings).check();
    checkSeal(manifest, findings);
    return [manifest, runs];
  } catch (error) {
    throw new InputError(
      `${join(folder, MANIFEST)} is not a bring-up's manifest: ${damageOf(error)}. Give the folder as \`reins up\` left it.`,
    );
  }
}

/** Judges a bring-up from its manifest and its records alone. */
export async function auditBringup(folder: string): Promise<AuditResult> {
  const findings = new Findings();
  const [manifest, runs] = await judgeManifest(folder, findings);
  const results: AuditResult[] = [];
  let leasedCommands = 0;
  for (const run of runs) {
    const permits = new Permits(manifest, run, findings);
    let hasCommands = false;
    const result = await auditRecord(run.record, ({ topic, packet }) => {
      if (topic === "input") permits.input(packet);
      if (topic === "command") permits.command(packet);
      hasCommands ||= topic === "command";
    });
    // One that was stopped while starting had no authority and sent nothing, so it has nothing to show.
    if (result.ticks > 0 || hasCommands || permitsFor(manifest, run).length > 0) results.push(result);
    leasedCommands += permits.leasedCommands;
  }
  const passed = Object.values(findings.rules).every(({ held }) => held);
  const bringup = { id: manifest.id, passed, rules: findings.rules, leasedCommands };
  return { passed: passed && results.every((result) => result.passed), ...merged(results), bringup };
}
