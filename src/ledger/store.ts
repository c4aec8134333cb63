import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import type Database from "libsql";
import type { Entry } from "./entries.ts";
import { checkHeader, createIfMissing, lock, openDatabase } from "./file.ts";
import { damaged, Refusal } from "./refusal.ts";

/** The numbers of the last mission's first and last entries, and a checksum of them all. */
interface Head {
  readonly first: number;
  readonly last: number;
  readonly checksum: string;
}

/** Each checksum covers its mission's entries so far. SQLite checks its own structure, but no content. */
function after(head: Head, text: string, begins: boolean): Head {
  const last = head.last + 1;
  const hash = createHash("sha256").update(`${begins ? "" : head.checksum} ${last} ${text}`);
  return { first: begins ? last : head.first, last, checksum: hash.digest("hex").slice(0, 16) };
}

/** A ledger's file, locked. Every call blocks, so it lives on a thread of its own. */
export class Store {
  /** The last mission's, as found. No mission begins before the last has ended, so no other is ever read. */
  readonly entries: readonly Entry[];
  private readonly database: Database.Database;
  private readonly unlock: () => void;
  private head: Head = { first: 1, last: 0, checksum: "" };

  constructor(path: string) {
    if (existsSync(path)) checkHeader(path);
    else if (lstatSync(path, { throwIfNoEntry: false }))
      throw new Refusal("this link leads nowhere. Mount the ledger's disk, or remove the link.");
    else mkdirSync(dirname(path), { recursive: true });
    const file = existsSync(path) ? realpathSync(path) : path;
    this.unlock = lock(file);
    try {
      createIfMissing(file);
      this.database = openDatabase(file);
      this.entries = this.readLastMission();
    } catch (error) {
      this.unlock();
      throw error;
    }
  }

  /** All or none, and on the disk on return. */
  append(entries: readonly Entry[]): void {
    const { database } = this;
    let { head } = this;
    database.exec("BEGIN IMMEDIATE");
    try {
      const insert = database.prepare("INSERT INTO entries VALUES (?, ?, ?)");
      for (const entry of entries) {
        const text = JSON.stringify(entry);
        head = after(head, text, entry.kind === "begun");
        insert.run(head.last, text, head.checksum);
      }
      database
        .prepare("UPDATE head SET first = ?, last = ?, checksum = ?")
        .run(head.first, head.last, head.checksum);
      database.exec("COMMIT");
    } finally {
      // After a full disk SQLite has rolled back already.
      if (database.inTransaction) database.exec("ROLLBACK");
    }
    this.head = head;
  }

  close(): void {
    this.database.close();
    this.unlock();
  }

  /** As bytes, because libsql panics on text that is not UTF-8. */
  private select(columns: readonly string[], rest: string): string[][] {
    const asBytes = columns.map((column) => `ifnull(CAST(${column} AS BLOB), x'')`);
    const rows = this.database.prepare(`SELECT ${asBytes} ${rest}`).raw().all() as ArrayBuffer[][];
    return rows.map((row) => row.map((bytes) => Buffer.from(bytes).toString()));
  }

  private readLastMission(): Entry[] {
    const heads = this.select(["first", "last", "checksum"], "FROM head");
    const [first, last] = (heads[0] ?? []).map(Number);
    if (heads.length !== 1 || !Number.isSafeInteger(first)) throw damaged("its head is unreadable");
    const rows = this.select(
      ["number", "entry", "checksum"],
      `FROM entries WHERE number >= ${first} ORDER BY number`,
    );
    this.head = { first, last: first - 1, checksum: "" };
    for (const [number, text, checksum] of rows) {
      this.head = after(this.head, text, false);
      if (this.head.checksum !== checksum || this.head.last !== Number(number))
        throw damaged(`entry ${this.head.last} is not as it was written`);
    }
    if (this.head.last !== last || this.head.checksum !== heads[0][2])
      throw damaged("its last entries are not as they were written");
    return rows.map(([, text]) => JSON.parse(text));
  }
}
