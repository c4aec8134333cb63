import { replay } from "../replay.ts";
import type { Check } from "../trial/promotion.ts";
import { auditCheck } from "./audit-check.ts";
import { judged } from "./checks.ts";
import type { Dossier } from "./dossier.ts";
import { castOf, rehearse } from "./rehearse.ts";

/** Records a run without faults, then replays and audits it. */
export async function replayStage(dossier: Dossier): Promise<Check[]> {
  dossier.plainRun = await rehearse(dossier, "plain", castOf(dossier));
  const { folder } = dossier.plainRun;
  const { matches, ticks, firstDifference, problem } = await replay(folder, {
    extension: dossier.options.extension,
  });
  const fault = firstDifference ? `Tick ${firstDifference.cycle} came out differently.` : problem;
  return [
    judged("same commands", matches, fault ?? `${ticks} ticks replayed bit for bit.`),
    await auditCheck("promises", folder),
  ];
}
