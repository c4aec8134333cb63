import { readdirSync, readFileSync } from "node:fs";

// Linux's process table. A process can vanish between any two reads.

export const HAS_PROC = process.platform === "linux";

export interface ProcessEntry {
  readonly pid: number;
  readonly name: string;
  readonly parent: number;
  readonly session: number;
  readonly startTicks: number;
  /** It has ended, and only waits for its parent to notice. */
  readonly isDead: boolean;
  /** By SIGSTOP or the like. */
  readonly isStopped: boolean;
}

function readProc(pid: number, file: string): string | null {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return null;
  }
}

export function listPids(): number[] {
  return readdirSync("/proc").map(Number).filter(Number.isInteger);
}

export function entryOf(pid: number): ProcessEntry | null {
  const stat = readProc(pid, "stat");
  if (!stat) return null;
  // The name may hold spaces and brackets of its own.
  const nameEnd = stat.lastIndexOf(")");
  const [state, parent, , session, ...rest] = stat.slice(nameEnd + 2).split(" ");
  const [threads, startTicks] = [Number(rest[13]), Number(rest[15])];
  return {
    pid,
    name: stat.slice(stat.indexOf("(") + 1, nameEnd),
    parent: Number(parent),
    session: Number(session),
    startTicks,
    // A process whose first thread has ended shows as a zombie while its other threads run.
    isDead: (state === "Z" || state === "X") && threads <= 1,
    isStopped: state === "T",
  };
}

/** Null for a process that is gone or another user's. */
export function environmentOf(pid: number): string[] | null {
  return readProc(pid, "environ")?.split("\0").filter(Boolean) ?? null;
}
