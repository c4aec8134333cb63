/** What a reply is dropped for when it was on its way while the card changed. That is no fault. */
const LATE_CODES: readonly string[] = ["OLD_QUEUE_EPOCH", "PHASE_MISMATCH", "MODE_MISMATCH"];

export function isLateCode(code: string): boolean {
  return LATE_CODES.includes(code);
}

/** Whether a chunk with these reasons was only late. */
export function isLateReply(reasons: readonly string[]): boolean {
  return reasons.includes("OLD_QUEUE_EPOCH") && reasons.every(isLateCode);
}
