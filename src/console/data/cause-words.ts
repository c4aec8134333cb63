import { REASONS, type Response } from "../../../machines/reasons.ts";
import { messageOf } from "../../record/explain/describe.ts";
import type { Explanation } from "../../record/explain/explain-run.ts";
import type { Occurrence } from "../../record/explain/fault-history.ts";

// The banner is read by someone who knows no code's name yet. The codes are in the panels below it.

const NEEDS_PERSON = "To go on, it needs a person.";
const ANSWERS: Readonly<Record<Response, readonly [did: string, next: string]>> = {
  DEGRADED: [
    "It stopped listening to the policy, and brought the robot to a hold.",
    "It may go on by itself if the policy is back soon.",
  ],
  REPLAN_OR_RETREAT: [
    "It refused the motion, and brought the robot to a hold.",
    "It may try again by itself, a few times.",
  ],
  SAFE_HOLD: ["It dropped the queued actions, and brought the robot to a hold.", NEEDS_PERSON],
  HUMAN_RECOVERY: [
    "It stopped the robot, and left the next move to a person.",
    "It goes on when they resume.",
  ],
  CONTACT_FALLBACK: ["It stopped the tool, to back it out the way it came if that is allowed.", NEEDS_PERSON],
  CONTROLLER_STOP: ["It stopped the robot, and let nothing command it.", "To go on, reset and then resume."],
  E_STOP: [
    "It made an emergency stop, and let nothing command the robot.",
    "To go on, clear the stop, reset, and then resume.",
  ],
};

const wordsOf = (text: string): string[] => text.toLowerCase().match(/\w+/g) ?? [];
const ended = (text: string): string => (/[.!?]$/.test(text) ? text : `${text}.`);
const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** A message may open with a name from the cell, which must keep its case. */
function detailOf(occurrence: Occurrence): string {
  const message = ended(messageOf(occurrence)).replace(/^C\d+: /, "In chunk $&");
  const [, names, rest] = /^([a-z][\w./-]*(?: and \S+)?): (.*)$/s.exec(message) ?? [];
  // There is one wrench, so its name adds nothing.
  if (names) return names === "wrench" ? capitalised(rest) : `For ${names}: ${rest}`;
  return message.replace(/^[a-z][\w./-]*/, (word) =>
    word === occurrence.subject || /[^a-z]/.test(word) ? `“${word}”` : capitalised(word),
  );
}

function saysTheSame(detail: string, headline: string): boolean {
  const [more, fewer] = [wordsOf(detail), wordsOf(headline)];
  return more.length <= fewer.length + 1 && fewer.every((word) => more.includes(word));
}

function diagnosisWords({ layer, evidence }: NonNullable<Explanation["diagnosis"]>, code: string): string {
  const plain = evidence.replace(`${code} came first. `, "").replaceAll(code, "this");
  return `${capitalised(ended(plain))} Where to look first: ${layer}.`;
}

/** The first sentence is the headline. The names and the numbers follow it. */
export function whatHappened(occurrence: Occurrence, diagnosis: Explanation["diagnosis"] = null): string {
  const headline = ended(REASONS[occurrence.code]?.trigger ?? occurrence.code);
  const detail = detailOf(occurrence);
  const said = saysTheSame(detail, headline) ? detail : `${headline} ${detail}`;
  return diagnosis ? `${said} ${diagnosisWords(diagnosis, occurrence.code)}` : said;
}

export function whatReinsDid(response: Response | undefined): string {
  return response ? ANSWERS[response].join(" ") : "There was no motion to stop.";
}

export function howItRecovered({ response, count }: Occurrence): string {
  const did = response ? `${ANSWERS[response][0]} ` : "";
  return `${did}The run went on.${count > 1 ? ` It happened ${count} times.` : ""}`;
}
