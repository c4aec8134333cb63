import { mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "libsql";
import { describe, expect, it } from "vitest";
import { explain } from "../../src/ledger/refusal.ts";
import { Store } from "../../src/ledger/store.ts";

const newFile = () => join(mkdtempSync(join(tmpdir(), "ledger-")), "a ledger?.db");
const at = "2030-01-01T00:00:00.000Z";
const mission = (id) => [
  { kind: "begun", mission: id, cell: "c", cellHash: "h", skill: "s", route: [], at },
  { kind: "intent", key: `${id}.1`, card: "grasp", intended: "close the jaws", at },
];

function written() {
  const file = newFile();
  const store = new Store(file);
  store.append([...mission("older"), ...mission("newer")]);
  store.close();
  return file;
}

function refusalOf(file) {
  const before = readFileSync(file);
  let refusal = "none";
  try {
    new Store(file).close();
  } catch (error) {
    refusal = explain(error);
  }
  expect(readFileSync(file).equals(before)).toBe(true);
  return refusal;
}

function withSql(file, sql) {
  const database = new Database(file);
  database.exec(sql);
  database.close();
  return file;
}

function withBytes(change) {
  const file = written();
  writeFileSync(file, change(readFileSync(file)));
  return file;
}

describe("a ledger's file", () => {
  it("gives back its last mission alone", () => {
    const store = new Store(written());
    store.close();
    expect(store.entries).toEqual(mission("newer"));
  });

  it("admits one coordinator by any name, and the next once that has closed", () => {
    const file = written();
    symlinkSync(file, `${file}.link`);
    const first = new Store(file);
    expect(refusalOf(`${file}.link`)).toMatch(/another coordinator/);
    first.close();
    expect(refusalOf(file)).toBe("none");
  });

  it.each([
    ["text", () => withBytes(() => "some notes"), /no Reins ledger/],
    ["another program's database", () => withSql(newFile(), "CREATE TABLE t (x)"), /no Reins ledger/],
    ["a newer format", () => withSql(written(), "PRAGMA user_version = 2"), /format version 2/],
    ["an emptied file", () => withBytes(() => ""), /damaged/],
    ["a file cut short", () => withBytes((bytes) => bytes.subarray(0, 6000)), /damaged/],
    ["a ruined page", () => withBytes((bytes) => bytes.fill(7, 4096, 8192)), /damaged/],
    [
      "a byte that is no text",
      () => withBytes((bytes) => bytes.fill(0xff, bytes.indexOf("newer.1"), bytes.indexOf("newer.1") + 1)),
      /entry 4 is not as it was written/,
    ],
    ["a lost entry", () => withSql(written(), "DELETE FROM entries WHERE number = 4"), /damaged/],
    ["a lost head", () => withSql(written(), "DELETE FROM head"), /damaged/],
    ["a lost table", () => withSql(written(), "DROP TABLE entries"), /damaged/],
  ])("refuses %s, and leaves it as it was", (_, make, message) => {
    expect(refusalOf(make())).toMatch(message);
  });
});
