import { promotionBlockOf } from "../bringup/promotion-block.ts";
import { openRecord } from "../record/reader.ts";
import type { Summary } from "../runtime/summary.ts";
import { isRollback } from "../trial/allowlist.ts";
import type { Check } from "../trial/promotion.ts";
import { changedParts, tupleName } from "../trial/tuple.ts";
import { auditCheck } from "./audit-check.ts";
import { judged, untested } from "./checks.ts";
import type { Dossier } from "./dossier.ts";
import { judgeRun } from "./judge-run.ts";

/** Reads to the end, since only then is the record's summary known. */
async function hasRollback(record: Awaited<ReturnType<typeof openRecord>>): Promise<boolean> {
  let found = false;
  for await (const batch of record.messages(["input"]))
    found ||= batch.some(({ topic, packet }) => topic === "input" && isRollback(packet.input));
  return found;
}

/** The bounded trial: a run of this very tuple, on hardware, under a card. */
export async function trialStage(dossier: Dossier): Promise<Check[]> {
  const { trial: run } = dossier.options;
  const NAME = "under a card";
  if (run === undefined) return [untested(NAME, "No trial was given. After one, add --trial RUN.")];
  const record = await openRecord(run);
  const { trial, supervision } = record.header;
  const block = supervision && promotionBlockOf(run, supervision.bringup);
  if (block) return [judged(NAME, false, block)];
  if (!trial?.tuple || trial.refusal !== null)
    return [untested(NAME, `That run moved no hardware. ${trial?.refusal ?? "Its robot was simulated."}`)];
  const changed = changedParts(trial.tuple, dossier.tuple);
  if (changed.length > 0)
    return [untested(NAME, `That run was of another tuple: it differs in ${changed.join(", ")}.`)];
  const { robot } = dossier;
  if (robot && (robot.id !== trial.robot?.id || robot.calibration !== trial.robot.calibration))
    return [untested(NAME, "That run was on another robot, or with another calibration.")];
  const rolledBack = await hasRollback(record);
  const summary = record.summary as Summary | null;
  if (rolledBack) return [judged(NAME, false, "A person rolled back from this tuple during that run.")];
  if (summary?.tuple && summary.tuple.hash !== trial.tuple.hash)
    return [judged(NAME, false, `That run ended with another tuple, ${tupleName(summary.tuple)}.`)];
  return [
    judged(NAME, true, `Tuple ${tupleName(trial.tuple)} drove robot ${trial.robot?.id}.`),
    await auditCheck("promises", run),
    ...(summary ? judgeRun(summary, dossier.skill) : []),
  ];
}
