import { once } from "node:events";
import { accessSync, closeSync, constants, existsSync, openSync, readSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, resolve } from "node:path";
import { InputError, messageOf } from "../../errors.ts";
import type { Program } from "./types.ts";

function isUsable(path: string, kind: "isFile" | "isDirectory"): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.[kind]()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Empty when the file may be run but not read. */
function headOf(file: string): string {
  let fd: number | undefined;
  try {
    fd = openSync(file, "r");
    const head = Buffer.alloc(256);
    return head.toString("utf8", 0, readSync(fd, head));
  } catch {
    return "";
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** The C library would hand a script with no #! line to a shell. */
function checkInterpreter(place: string, file: string, cwd: string): string {
  const head = headOf(file);
  if (head === "" || (!head.startsWith("#!") && head.includes("\0"))) return file;
  const interpreter = /^#![ \t]*([^ \t\n]+)/.exec(head)?.[1];
  if (interpreter && isUsable(resolve(cwd, interpreter), "isFile")) return file;
  const cause = interpreter
    ? `its interpreter ${JSON.stringify(interpreter)} was not found`
    : "it has no #! line";
  throw new InputError(
    `${place} cannot run "${file}": ${cause}. Mend its first line, or put its interpreter first in the command.`,
  );
}

/** The file that a command runs. Throws an InputError when it or its folder is of no use. */
export function findExecutable({ name, command: [program = ""], cwd = ".", env }: Program): string {
  const place = `The node "${name}"`;
  if (!isUsable(cwd, "isDirectory"))
    throw new InputError(
      `${place} cannot run in "${cwd}": there is no such folder. Create it or change cwd.`,
    );
  const isPath = program.includes("/");
  const folders = isPath ? [""] : (env?.PATH ?? process.env.PATH ?? "").split(delimiter);
  const candidates = folders.map((folder) => resolve(cwd, folder, program));
  const found = candidates.find((file) => isUsable(file, "isFile"));
  if (found) return checkInterpreter(place, found, cwd);
  const unusable = program && candidates.find(existsSync);
  if (unusable)
    throw new InputError(
      `${place} cannot run "${unusable}": it is not an executable file. Use chmod +x, or put its interpreter first in the command.`,
    );
  const fix = /\s/.test(program)
    ? "No shell reads a command, so make each argument an item of the list."
    : "Install it or correct the command.";
  // What follows a space may be arguments, and so secrets.
  const named = program.replace(/\s.*/s, " …");
  const where = isPath ? `at ${resolve(cwd, named)}` : "on PATH";
  throw new InputError(`${place} cannot run "${named}": it was not found ${where}. ${fix}`);
}

async function checkPort(name: string, port: number): Promise<void> {
  const server = createServer((socket) => socket.destroy());
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    throw new InputError(
      isTaken
        ? `The node "${name}" needs port ${port}, which is in use. Stop what listens there or change the port.`
        : `The node "${name}" cannot have port ${port} (${messageOf(error)}). Change the port.`,
    );
  }
  await once(server.close(), "close");
}

export interface Planned extends Program {
  readonly ports?: readonly number[];
  readonly stopHook?: readonly string[];
}

/** Throws one InputError with a line for each program, folder or port that would fail. Starts nothing. */
export async function checkPrograms(programs: readonly Planned[]): Promise<void> {
  const problems = new Set<string>();
  for (const program of programs) {
    const { name, command, stopHook, ports = [] } = program;
    const checks = [
      ...[command, ...(stopHook ? [stopHook] : [])].map(
        (command) => async () => findExecutable({ ...program, command }),
      ),
      ...ports.filter((port) => port !== 0).map((port) => () => checkPort(name, port)),
    ];
    for (const check of checks) await check().catch((error) => problems.add(messageOf(error)));
  }
  if (problems.size > 0) throw new InputError([...problems].join("\n"));
}
