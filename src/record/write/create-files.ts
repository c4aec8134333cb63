import { closeSync, existsSync, mkdirSync, openSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../../errors.ts";
import type { Preamble } from "./preamble.ts";

export interface RecordFiles {
  readonly fd: number;
  /** A file with no name, so that a kill leaves nothing of it behind. */
  readonly spillFd: number;
}

function alreadyThere(file: string): InputError {
  return new InputError(`${file} already exists, and a run never overwrites another. Choose a new folder.`);
}

function openFiles(file: string, preamble: Preamble): RecordFiles {
  const fd = openSync(file, "wx");
  try {
    writeFileSync(fd, Buffer.concat(Object.values(preamble)));
    const spillFd = openSync(`${file}.index`, "wx+");
    unlinkSync(`${file}.index`);
    return { fd, spillFd };
  } catch (error) {
    closeSync(fd);
    unlinkSync(file);
    throw error;
  }
}

/** Makes the folder and starts the record in it, so that it opens even if the run dies at once. */
export function createFiles(file: string, preamble: Preamble): RecordFiles {
  const folder = dirname(file);
  const summary = join(folder, "summary.json");
  if (existsSync(summary)) throw alreadyThere(summary);
  try {
    mkdirSync(folder, { recursive: true });
    return openFiles(file, preamble);
  } catch (error) {
    const { code, path, message } = error as NodeJS.ErrnoException;
    if (code === "EEXIST" && path === file) throw alreadyThere(file);
    throw new InputError(
      `${folder}: cannot write a record there (${message}). Choose a folder that you may write to, on a disk with room.`,
    );
  }
}
