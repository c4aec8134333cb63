import { execFileSync } from "node:child_process";
import { readlinkSync } from "node:fs";
import { basename } from "node:path";
import { InputError, messageOf } from "../errors.ts";

/** Puts the calling thread, and none that it starts, in Linux's real-time class. Node has no call for that. */
export function takeRealTimePriority(priority: number): void {
  try {
    const thread = basename(readlinkSync("/proc/thread-self"));
    execFileSync("chrt", ["--fifo", "--reset-on-fork", "--pid", `${priority}`, thread], { stdio: "pipe" });
  } catch (error) {
    throw new InputError(
      `Real-time priority ${priority} was refused. It takes Linux, a whole number from 1 to 99, and \`ulimit -r\` at least as high. (${messageOf(error).trim().replaceAll("\n", " ")})`,
    );
  }
}
