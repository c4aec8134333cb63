import { setTimeout as sleep } from "node:timers/promises";
import { type Census, type Member, signalMember } from "./census.ts";
import type { Descendant, Ending } from "./types.ts";

const LOOK_EVERY_MS = 20;
const KILL_DEADLINE_MS = 2000;

export const DEFAULT_GRACE_MS = 2000;

export interface Family {
  readonly name: string;
  readonly graceMs: number;
  readonly leaderPid?: number | null;
  /** Settles at the leader's exit, which saves the wait for the next look. */
  readonly exited?: Promise<unknown>;
}

/** The living members. A member may fork as it ends, so "none" is said only after a fresh look. */
async function remaining(census: Census, family: string): Promise<Member[]> {
  const known = census.living(family);
  if (known.length > 0) return known;
  await census.update();
  return census.living(family);
}

async function outlasting(census: Census, { name, graceMs, exited }: Family): Promise<Member[]> {
  const deadlineMs = performance.now() + graceMs;
  await Promise.race([sleep(LOOK_EVERY_MS), ...(exited ? [exited] : [])]);
  while ((await remaining(census, name)).length > 0) {
    if (performance.now() >= deadlineMs) return census.living(name);
    await sleep(LOOK_EVERY_MS);
  }
  return [];
}

async function killAll(census: Census, family: string, signal: (member: Member) => void): Promise<void> {
  const deadlineMs = performance.now() + KILL_DEADLINE_MS;
  do {
    await census.update();
    census.living(family).forEach(signal);
    await sleep(LOOK_EVERY_MS / 4);
  } while ((await remaining(census, family)).length > 0 && performance.now() < deadlineMs);
}

/** SIGTERM to every member, the grace, then SIGKILL until none is left. */
export async function endFamily(census: Census, family: Family): Promise<Ending> {
  const signalled = new Map<number, Member>();
  let escalation: Ending["escalation"] = "none";
  const escalate = (member: Member, signal: "SIGTERM" | "SIGKILL"): void => {
    escalation = signal;
    if (Math.abs(member.pid) !== family.leaderPid) signalled.set(member.pid, member);
    signalMember(member, signal);
    // A frozen process handles nothing until it runs again.
    if (signal === "SIGTERM") signalMember(member, "SIGCONT");
  };
  await census.update();
  const members = await remaining(census, family.name);
  for (const member of members) escalate(member, "SIGTERM");
  if (members.length > 0 && (await outlasting(census, family)).length > 0)
    await killAll(census, family.name, (member) => escalate(member, "SIGKILL"));
  const leftBehind = census.living(family.name).map(describe);
  return { escalation, descendants: [...signalled.values()].map(describe), leftBehind };
}

function describe({ pid, name }: Member): Descendant {
  return { pid, name };
}
