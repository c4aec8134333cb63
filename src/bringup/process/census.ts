import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { entryOf, environmentOf, HAS_PROC, listPids, type ProcessEntry } from "./proc.ts";

/** No pid comes round again this soon, so a pid that was listed this recently needs no second read. */
const TRUST_MS = 500;
/** In the middle of an exec, a process shows no environment. It is read again, this often and this far apart. */
const BLANK_READS = 10;
const BLANK_REST_MS = 3;

export interface Member {
  /** Negative for a whole process group, where there is no /proc. */
  readonly pid: number;
  readonly name: string;
  readonly startTicks: number;
  /** Started by the supervisor itself, so an update follows its exit at once. */
  readonly isChild?: boolean;
}

/**
 * Knows which processes descend from which node. A node leads a session of its own and carries its family's
 * name in an environment variable, so a descendant shows by that mark, by its parent or by its session.
 */
export class Census {
  private readonly families = new Map<string, Map<number, Member>>();
  private readonly owners = new Map<number, Member & { readonly family: string }>();
  private readonly blankReads = new Map<number, number>();
  private strangers = new Set<number>();
  private takenAtMs = Number.NEGATIVE_INFINITY;
  private next: Promise<void> | null = null;

  constructor(private readonly markVariable: string) {}

  adopt(family: string, member: Member): void {
    const members = this.families.get(family) ?? new Map<number, Member>();
    this.families.set(family, members.set(member.pid, member));
    this.owners.set(member.pid, { ...member, family });
  }

  forget(family: string): void {
    this.families.delete(family);
  }

  familyNames(): string[] {
    return [...this.families.keys()];
  }

  /** The members as of the last update. */
  known(family: string): Member[] {
    return [...(this.families.get(family)?.values() ?? [])];
  }

  living(family: string): Member[] {
    return this.known(family).filter(isAlive);
  }

  /** Looks for new descendants. All who ask in one turn of the event loop share one look. */
  update(): Promise<void> {
    this.next ??= this.look();
    return this.next;
  }

  private async look(): Promise<void> {
    await nextTurn();
    try {
      for (let reads = 1; HAS_PROC && !this.take() && reads < BLANK_READS; reads++)
        await sleep(BLANK_REST_MS);
    } catch {
      // /proc cannot be listed, as when descriptors run out. The known members stand, and the next look reads all anew.
      this.takenAtMs = Number.NEGATIVE_INFINITY;
    }
    this.next = null;
  }

  /** False when a process could not be placed yet. */
  private take(): boolean {
    const isRecent = performance.now() - this.takenAtMs < TRUST_MS;
    this.takenAtMs = performance.now();
    const pids = new Set(listPids());
    const isKnown = (pid: number): boolean => isRecent && (this.strangers.has(pid) || this.owners.has(pid));
    const entries = [...pids].flatMap((pid) => (isKnown(pid) ? [] : (entryOf(pid) ?? [])));
    this.strangers = new Set([...this.strangers].filter((pid) => isRecent && pids.has(pid)));
    for (const pid of this.blankReads.keys()) if (!pids.has(pid)) this.blankReads.delete(pid);
    for (const entry of entries) this.dropIfReused(entry);
    const gone = [...this.owners.values()].filter(({ pid }) => !pids.has(pid));
    // The pid of one that has only just ended still names its session. An older one may name a stranger's.
    for (const { pid, isChild } of gone) if (!isRecent && !isChild) this.drop(pid);
    // Parents come before their children.
    entries.sort((a, b) => a.startTicks - b.startTicks || a.pid - b.pid);
    const unplaced = entries.filter((entry) => !this.owners.has(entry.pid) && !this.place(entry));
    for (const { pid } of gone) this.drop(pid);
    return unplaced.length === 0;
  }

  private dropIfReused({ pid, startTicks }: ProcessEntry): void {
    if (this.owners.get(pid)?.startTicks !== startTicks) this.drop(pid);
  }

  private drop(pid: number): void {
    const owner = this.owners.get(pid);
    if (owner) this.families.get(owner.family)?.delete(pid);
    this.owners.delete(pid);
  }

  private place(entry: ProcessEntry): boolean {
    const kin = (this.owners.get(entry.parent) ?? this.owners.get(entry.session))?.family;
    // Session 0 is the kernel's.
    const mayBeMarked = kin === undefined && entry.session !== 0 && !entry.isDead;
    const environment = mayBeMarked ? environmentOf(entry.pid) : null;
    if (environment?.length === 0 && this.countBlankRead(entry.pid) < BLANK_READS) return false;
    const mark = `${this.markVariable}=`;
    const family = kin ?? environment?.find((line) => line.startsWith(mark))?.slice(mark.length);
    if (family === undefined) this.strangers.add(entry.pid);
    else this.adopt(family, entry);
    return true;
  }

  private countBlankRead(pid: number): number {
    const reads = (this.blankReads.get(pid) ?? 0) + 1;
    this.blankReads.set(pid, reads);
    return reads;
  }
}

function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

function isAlive({ pid, startTicks }: Member): boolean {
  if (!HAS_PROC) return send(pid, 0);
  const entry = entryOf(pid);
  return entry?.startTicks === startTicks && !entry.isDead;
}

/** The start time is read again first, so a pid that has gone to another process is left alone. */
export function signalMember(member: Member, signal: NodeJS.Signals): void {
  if (isAlive(member)) send(member.pid, signal);
}
