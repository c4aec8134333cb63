import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf } from "../errors.ts";
import type { LedgerLink } from "../ledger/link.ts";
import { ledgerFor } from "../ledger/place.ts";
import type { FileRecorder } from "../record/recorder.ts";
import type { Session } from "./session.ts";
import { withLoss } from "./summarise.ts";
import { SUMMARY_FILE, type Summary } from "./summary.ts";

async function recorderFor({
  options,
  core,
  receiveOnly,
  trial,
  executor,
}: Session): Promise<FileRecorder | null> {
  const { record, cell, seed, episodes, clock, faults, policyLabel: policy, supervision } = options;
  if (record === undefined) return null;
  const header = { cell, skill: core.skill.name, seed, episodes, clock, receiveOnly, faults, policy };
  const { openRecorder } = await import("../record/recorder.ts");
  return openRecorder(record, {
    ...header,
    node: process.versions.node,
    ...(trial && { trial }),
    ...(executor && { executor }),
    ...(supervision && { supervision }),
  });
}

/** Opens the ledger and the record. Whichever is refused, the ledger is left as it was. */
export async function openRunFiles(session: Session, link: LedgerLink | null): Promise<void> {
  const ledger =
    link && (await ledgerFor(session.options, session.trial !== null || session.executor !== null));
  try {
    session.recorder = await recorderFor(session);
    if (ledger) await link.begin(ledger);
  } catch (error) {
    await Promise.allSettled([ledger?.close(), session.recorder?.seal(session.summary())]);
    throw error;
  }
}

/** A success that the ledger does not hold would be an unfinished mission to the next run. */
async function closeLedger(link: LedgerLink | null, summary: Summary): Promise<Summary> {
  const failure = await link?.close(summary);
  const closed = { ...summary, ledger: link?.report ?? null };
  return failure ? withLoss(closed, failure, "LEDGER_FAILED") : closed;
}

/** Seals the record. A record that turns out not to be whole takes a success with it. */
export async function closeRunFiles(session: Session, isLossReported: boolean): Promise<Summary> {
  const { recorder } = session;
  const summary = await closeLedger(session.ledger, session.summary());
  if (!recorder) return summary;
  await recorder.seal({ ...summary, record: null });
  const sealed = recorder.lost && !isLossReported ? withLoss(summary, recorder.lost) : summary;
  const text = `${JSON.stringify(sealed, null, 2)}\n`;
  return writeFile(join(dirname(recorder.file), SUMMARY_FILE), text, { flag: "wx" }).then(
    () => sealed,
    (error) => withLoss(summary, `The summary could not be saved: ${messageOf(error)}.`),
  );
}
