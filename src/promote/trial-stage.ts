import { openRecord } from "../record/reader.ts";
import type { Summary } from "../runtime/summary.ts";
import type { Check } from "../trial/promotion.ts";
import { changedParts, tupleName } from "../trial/tuple.ts";
import { auditCheck } from "./audit-check.ts";
import { judged, untested } from "./checks.ts";
import type { Dossier } from "./dossier.ts";
import { judgeRun } from "./judge-run.ts";

/** The bounded trial: a run of this very tuple, on hardware, under a card. */
export async function trialStage(dossier: Dossier): Promise<Check[]> {
  const { trial: run } = dossier.options;
  const NAME = "under a card";
  if (run === undefined) return [untested(NAME, "No trial was given. After one, add --trial RUN.")];
  const record = await openRecord(run);
  const { trial } = record.header;
  if (!trial?.tuple || trial.refusal !== null)
    return [untested(NAME, `That run moved no hardware. ${trial?.refusal ?? "Its robot was simulated."}`)];
  const changed = changedParts(trial.tuple, dossier.tuple);
  if (changed.length > 0)
    return [untested(NAME, `That run was of another tuple: it differs in ${changed.join(", ")}.`)];
  const { robot } = dossier;
  if (robot && (robot.id !== trial.robot?.id || robot.calibration !== trial.robot.calibration))
    return [untested(NAME, "That run was on another robot, or with another calibration.")];
  const promises = await auditCheck("promises", run);
  // The summary is known once the record has been read to its end.
  for await (const _ of record.messages([]));
  const summary = record.summary as Summary | null;
  return [
    judged(NAME, true, `Tuple ${tupleName(trial.tuple)} drove robot ${trial.robot?.id}.`),
    promises,
    ...(summary ? judgeRun(summary, dossier.skill) : []),
  ];
}
