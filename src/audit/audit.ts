import { openRecord } from "../record/reader.ts";
import { createAuditor } from "./auditor.ts";
import type { AuditResult } from "./result.ts";

/**
 * Judges from a run's record alone whether it kept the promises P1 to P8.
 * @throws InputError if `run` holds no record.
 */
export async function audit(run: string): Promise<AuditResult> {
  const record = await openRecord(run);
  const auditor = await createAuditor(record.header);
  for await (const batch of record.messages()) {
    for (const { topic, packet } of batch) auditor.write(topic, packet);
  }
  return auditor.finish(record);
}
