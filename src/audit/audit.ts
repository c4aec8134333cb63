import { existsSync } from "node:fs";
import { join } from "node:path";
import { refuseForeign } from "../record/read/foreign.ts";
import { openRecord } from "../record/reader.ts";
import { auditRecord } from "./auditor.ts";
import { auditBringup } from "./bringup/audit-bringup.ts";
import { MANIFEST } from "./bringup/read-manifest.ts";
import type { AuditResult } from "./result.ts";

/**
 * Judges from a run's record alone whether it kept the promises P1 to P8. In a bring-up's folder, it judges all
 * the records, and the manifest too.
 * @throws InputError if `run` holds no record.
 */
export async function audit(run: string): Promise<AuditResult> {
  const judged = existsSync(join(run, MANIFEST)) ? auditBringup(run) : auditRecord(await openRecord(run));
  return judged.catch((error) => refuseForeign(run, error));
}
