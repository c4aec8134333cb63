import { appendFileSync, closeSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BringupManifest, MAX_MANIFEST_MIB } from "../../actors/bringup/manifest.ts";
import { readBounded } from "../bounded-file.ts";
import { damageOf, InputError, messageOf } from "../errors.ts";
import { hashOf } from "../trial/tuple.ts";
import { checkShape } from "./manifest-shape.ts";

export const MANIFEST_FILE = "bringup.json";
export const JOURNAL_FILE = "bringup.journal";

/** Says that the place at this path now has this value. A line that is played twice does no harm. */
type Change = readonly [path: readonly (string | number)[], value: unknown];
type Branch = Record<string | number, unknown>;

function apply(manifest: BringupManifest, [path, value]: Change): void {
  let branch = manifest as unknown as Branch;
  for (const key of path.slice(0, -1)) {
    if (!Object.hasOwn(branch, key)) throw new Error(`it has no ${path.join(".")}`);
    branch = branch[key] as Branch;
  }
  const key = path[path.length - 1];
  // A list grows by one at a time. A far index, or a new length, would give it billions of holes.
  if (Array.isArray(branch) && !(Number.isInteger(key) && Number(key) <= branch.length))
    throw new Error(`it has no ${path.join(".")}`);
  branch[key] = value;
}

const sealOf = (manifest: BringupManifest): string => hashOf({ ...manifest, seal: null });

/** Keeps a manifest. Each change costs one line of its journal, however large the manifest is. */
export class ManifestWriter {
  readonly file: string;
  readonly manifest: BringupManifest;
  private readonly journalFile: string;
  private readonly journal: number;
  private readonly onError: (why: string) => void;

  constructor(folder: string, manifest: BringupManifest, onError: (why: string) => void) {
    this.manifest = manifest;
    this.onError = onError;
    this.file = join(folder, MANIFEST_FILE);
    this.journalFile = join(folder, JOURNAL_FILE);
    this.journal = openSync(this.journalFile, "wx");
    this.write();
  }

  set(...change: Change): void {
    // A node's words may hold half a character, which canonical JSON refuses.
    const line = JSON.stringify(change).replace(
      /(\\\\)|\\ud[89a-f]../g,
      (_, backslash) => backslash ?? "\ufffd",
    );
    apply(this.manifest, JSON.parse(line));
    this.attempt(() => appendFileSync(this.journal, `${line}\n`));
  }

  seal(): void {
    this.attempt(() => {
      closeSync(this.journal);
      apply(this.manifest, [["seal"], sealOf(this.manifest)]);
      this.write();
      rmSync(this.journalFile);
    });
  }

  private write(): void {
    const draft = `${this.file}.new`;
    writeFileSync(draft, `${JSON.stringify(this.manifest, null, 1)}\n`, { flush: true });
    renameSync(draft, this.file);
  }

  /** A full disk must not stop the supervisor in the middle of a step. */
  private attempt(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.onError(`The manifest could not be written: ${messageOf(error)}`);
    }
  }
}

/** The seal removes it, which may happen at any moment while a console reads. */
function journalIn(folder: string): string {
  try {
    return readBounded(join(folder, JOURNAL_FILE), MAX_MANIFEST_MIB).toString();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return "";
    throw error;
  }
}

function parse(folder: string): BringupManifest {
  const journal = journalIn(folder);
  const manifest: BringupManifest = JSON.parse(
    readBounded(join(folder, MANIFEST_FILE), MAX_MANIFEST_MIB).toString(),
  );
  if (manifest.version !== 1) throw new Error(`its version is ${manifest.version}, and this Reins reads 1`);
  if (manifest.seal !== null && manifest.seal !== sealOf(manifest))
    throw new Error("it was changed after it was sealed");
  // What follows the last line end was cut off by a kill.
  if (manifest.seal === null)
    for (const line of journal.split("\n").slice(0, -1)) apply(manifest, JSON.parse(line));
  checkShape(manifest);
  return manifest;
}

/** Reads a bring-up's manifest and checks its seal. That of a running or killed bring-up has `seal: null`. */
export function readBringup(folder: string): BringupManifest {
  try {
    return parse(folder);
  } catch (error) {
    throw new InputError(
      `${join(folder, MANIFEST_FILE)} cannot be read: ${damageOf(error)}. Give the folder that \`reins up\` wrote.`,
    );
  }
}
