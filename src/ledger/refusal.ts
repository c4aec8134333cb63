import { messageOf } from "../errors.ts";

/** Why a ledger cannot be used, and the fix. Whoever reports it puts the file's name first. */
export class Refusal extends Error {}

export function damaged(how: string): Refusal {
  return new Refusal(
    `the ledger is damaged (${how}). Restore a copy, or see to the robot and its load yourself and move the file away.`,
  );
}

export function explain(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  const { code = "" } = error as { code?: string };
  const message = messageOf(error);
  if (/^SQLITE_(BUSY|LOCKED)/.test(code))
    return "another coordinator is using this ledger. Wait for it to end, or stop it.";
  if (/^SQLITE_(CORRUPT|NOTADB|ERROR|CONSTRAINT)/.test(code)) return damaged(message).message;
  if (/^(SQLITE_FULL|ENOSPC|EDQUOT)/.test(code)) return "the disk is full. Make room on it.";
  return `the ledger cannot be written (${message}). Check that its disk has room, and that you may write to it and its folder.`;
}
