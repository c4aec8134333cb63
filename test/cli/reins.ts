import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const DIST = join(import.meta.dirname, "../../dist");
export const scratch = mkdtempSync(join(tmpdir(), "reins-cli-"));

export function start(script: string, args: string[], env = {}) {
  const child = spawn(process.execPath, [join(DIST, script), ...args], {
    cwd: scratch,
    env: { ...process.env, ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));
  return { child, output, ended };
}

export const reins = (...args: string[]) => start("src/cli/main.js", args).ended;

export async function exported(run: string, topic: string) {
  const { stdout } = await reins("export", run, "--topic", topic);
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}
