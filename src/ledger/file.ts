import { closeSync, existsSync, fsyncSync, openSync, readSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import Database from "libsql";
import { damaged, Refusal } from "./refusal.ts";

const FORMAT_VERSION = 1;
/** "Rein" */
const APPLICATION_ID = 0x5265696e;
const HEADER = { bytes: 100, magic: "SQLite format 3\0", versionAt: 60, applicationAt: 68 };
/** A reader, such as the sqlite3 shell, or a coordinator that is just ending may be in the way for a moment. */
const BUSY_MS = 300;

const SCHEMA = `
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT_VERSION};
  CREATE TABLE entries (number INTEGER PRIMARY KEY, entry TEXT NOT NULL, checksum TEXT NOT NULL);
  CREATE TABLE head (first INTEGER NOT NULL, last INTEGER NOT NULL, checksum TEXT NOT NULL);
  INSERT INTO head VALUES (1, 0, '');`;

/** libsql ignores `readonly` and `fileMustExist`, and takes some names for servers. A URI says what is meant. */
function connect(file: string, mode: "rw" | "rwc"): Database.Database {
  return new Database(`${pathToFileURL(file).href}?mode=${mode}`, { timeout: BUSY_MS });
}

/** Read without SQLite, which might tidy up a database that is not ours. */
export function checkHeader(file: string): void {
  const stats = statSync(file);
  if (!stats.isFile()) throw new Refusal("this is no file. Name a file for the ledger.");
  if (stats.size === 0) throw damaged("the file is empty");
  const header = Buffer.alloc(HEADER.bytes);
  const fd = openSync(file, "r");
  try {
    readSync(fd, header);
  } finally {
    closeSync(fd);
  }
  const isSqlite = header.toString("latin1").startsWith(HEADER.magic);
  if (!isSqlite || header.readUInt32BE(HEADER.applicationAt) !== APPLICATION_ID)
    throw new Refusal(
      "this is no Reins ledger, or its start is damaged. Name another file, or restore a copy.",
    );
  const version = header.readUInt32BE(HEADER.versionAt);
  if (version < 1) throw damaged("it has no format version");
  if (version > FORMAT_VERSION)
    throw new Refusal(
      `the ledger has format version ${version}, and this Reins reads ${FORMAT_VERSION}. Use a newer Reins.`,
    );
}

/**
 * The system's own file lock, which dies with its process. It is on a file of its own, since a process loses
 * such a lock by merely reading the file, as a backup would. Gives the function that unlocks.
 */
export function lock(file: string): () => void {
  const holder = connect(`${file}.lock`, "rwc");
  // No statement is ever prepared here: libsql's `close` lets go only when the last one has been collected.
  try {
    holder.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
  } catch (error) {
    holder.close();
    throw error;
  }
  return () => holder.close();
}

/** Made aside and then renamed, so that half a ledger never exists. The caller holds the lock. */
export function createIfMissing(file: string): void {
  if (existsSync(file)) return;
  const draft = `${file}.new`;
  // A journal that outlived its ledger would be played into the new one.
  for (const leftOver of [draft, `${file}-journal`]) rmSync(leftOver, { force: true });
  const database = connect(draft, "rwc");
  try {
    database.exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = FULL; BEGIN; ${SCHEMA} COMMIT`);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  } finally {
    database.close();
  }
  renameSync(draft, file);
  const folder = openSync(dirname(file), "r");
  fsyncSync(folder);
  closeSync(folder);
}

/** With a rollback journal a failed write leaves the file as it was. FULL syncs its truncation, but no deletion. */
export function openDatabase(file: string): Database.Database {
  const database = connect(file, "rw");
  // On macOS a plain sync stops at the drive's cache. Elsewhere this changes nothing.
  database.exec("PRAGMA fullfsync = ON");
  database.exec("PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL; PRAGMA cell_size_check = ON");
  return database;
}
