import { type ChildProcess, spawn } from "node:child_process";
import { closeSync } from "node:fs";
import { messageOf } from "../../errors.ts";
import type { Member } from "./census.ts";
import { findExecutable } from "./checks.ts";
import { openLog } from "./log-file.ts";
import { entryOf, HAS_PROC } from "./proc.ts";
import type { ProcessExit, ProcessSpec } from "./types.ts";

export interface Launched {
  /** Null, like the next two, when the program never started. */
  readonly child: ChildProcess | null;
  readonly leader: Member | null;
  readonly executable: string | null;
  readonly exited: Promise<ProcessExit>;
}

function failure(error: string): ProcessExit {
  return { code: null, signal: null, error };
}

/** Starts a program as the leader of a new session. `channels` follow its three standard streams. Never throws. */
export function launch(
  spec: ProcessSpec,
  env: NodeJS.ProcessEnv,
  channels: readonly ("pipe" | "ipc")[],
): Launched {
  const never = { child: null, leader: null, executable: null };
  const [program, ...args] = spec.command;
  // Only the code: Node's own messages quote arguments and the environment.
  const refusal = ({ code }: NodeJS.ErrnoException): ProcessExit =>
    failure(
      `The node "${spec.name}" cannot run "${program}" (${code}). Check its arguments and environment.`,
    );
  let log: number | undefined;
  try {
    const executable = findExecutable(spec);
    log = openLog(spec.logFile);
    const child = spawn(executable, args, {
      cwd: spec.cwd,
      env,
      detached: true,
      serialization: "advanced",
      stdio: ["ignore", log, log, ...channels],
    });
    // "exit" and not "close", which would wait for every descendant that holds a pipe.
    const exited = new Promise<ProcessExit>((resolve) => {
      child.once("exit", (code, signal) => resolve({ code, signal }));
      child.on("error", (error) => child.pid === undefined && resolve(refusal(error)));
    });
    if (child.pid === undefined) return { ...never, exited };
    const leader = HAS_PROC ? entryOf(child.pid) : { pid: -child.pid, name: spec.name, startTicks: 0 };
    return { child, leader, executable, exited };
  } catch (error) {
    const exit = log === undefined ? failure(messageOf(error)) : refusal(error as NodeJS.ErrnoException);
    return { ...never, exited: Promise.resolve(exit) };
  } finally {
    if (log !== undefined) closeSync(log);
  }
}
