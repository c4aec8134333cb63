import { entryOf, environmentOf, HAS_PROC, listPids, type ProcessEntry } from "./proc.ts";

/** No pid comes round again this soon, so a pid that was listed this recently needs no second read. */
const TRUST_MS = 500;

export interface Member {
  /** Negative for a whole process group, where there is no /proc. */
  readonly pid: number;
  readonly name: string;
  readonly startTicks: number;
}

/**
 * Knows which processes descend from which node. A node leads a session of its own and carries its family's
 * name in an environment variable, so a descendant shows by that mark, by its parent or by its session.
 */
export class Census {
  private readonly families = new Map<string, Map<number, Member>>();
  private readonly owners = new Map<number, { readonly family: string; readonly startTicks: number }>();
  private strangers = new Set<number>();
  private takenAtMs = Number.NEGATIVE_INFINITY;
  private next: Promise<void> | null = null;

  constructor(private readonly markVariable: string) {}

  adopt(family: string, member: Member): void {
    const members = this.families.get(family) ?? new Map<number, Member>();
    this.families.set(family, members.set(member.pid, member));
    this.owners.set(member.pid, { family, startTicks: member.startTicks });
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
    this.next ??= new Promise((resolve) =>
      setImmediate(() => {
        this.next = null;
        if (HAS_PROC) this.take();
        resolve();
      }),
    );
    return this.next;
  }

  private take(): void {
    const isRecent = performance.now() - this.takenAtMs < TRUST_MS;
    const pids = new Set(listPids());
    const isKnown = (pid: number): boolean => isRecent && (this.strangers.has(pid) || this.owners.has(pid));
    const entries = [...pids].flatMap((pid) => (isKnown(pid) ? [] : (entryOf(pid) ?? [])));
    this.strangers = new Set([...this.strangers].filter((pid) => isRecent && pids.has(pid)));
    for (const entry of entries) this.dropIfReused(entry);
    // Parents come before their children.
    entries.sort((a, b) => a.startTicks - b.startTicks || a.pid - b.pid);
    for (const entry of entries) if (!this.owners.has(entry.pid)) this.place(entry);
    // Only now, so that the session of a leader that has just ended still counted.
    for (const pid of this.owners.keys()) if (!pids.has(pid)) this.drop(pid);
    this.takenAtMs = performance.now();
  }

  private dropIfReused({ pid, startTicks }: ProcessEntry): void {
    if (this.owners.get(pid)?.startTicks !== startTicks) this.drop(pid);
  }

  private drop(pid: number): void {
    const owner = this.owners.get(pid);
    if (owner) this.families.get(owner.family)?.delete(pid);
    this.owners.delete(pid);
  }

  private place(entry: ProcessEntry): void {
    const kin = (this.owners.get(entry.parent) ?? this.owners.get(entry.session))?.family;
    const environment = kin === undefined ? environmentOf(entry.pid) : [];
    const mark = `${this.markVariable}=`;
    const family = kin ?? environment.find((line) => line.startsWith(mark))?.slice(mark.length);
    if (family !== undefined) this.adopt(family, entry);
    else this.strangers.add(entry.pid);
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
