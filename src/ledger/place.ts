import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import type { Cell } from "../../actors/cell/cell.ts";
import { isFile, readyCells, readyFolder } from "../cell/find-cell.ts";
import { loadCell } from "../cell/load-cell.ts";
import { InputError } from "../errors.ts";
import type { SessionOptions } from "../runtime/session.ts";
import { SUMMARY_FILE } from "../runtime/summary.ts";
import { besideCell } from "../trial/promotion.ts";
import { type Ledger, openLedger } from "./ledger.ts";

const RUN_LEDGER = "ledger.db";

/** Where a restart finds it. A ready cell's folder belongs to the package, and goes with each update. */
function ledgerOf(cell: Cell): string {
  const beside = besideCell(cell, "ledger", "db");
  if (cell.folder !== readyFolder()) return beside;
  return join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "reins", basename(beside));
}

/** A robot that outlives the process needs a ledger that a restart finds. A simulation's world ends with its run. */
export async function ledgerFor(
  { cell, ledger, record }: Pick<SessionOptions, "cell" | "ledger" | "record">,
  robotOutlivesRun: boolean,
): Promise<Ledger | null> {
  if (typeof ledger === "object") return ledger;
  const file = ledger ?? (robotOutlivesRun ? ledgerOf(cell) : record && join(record, RUN_LEDGER));
  return file === undefined ? null : openLedger(file);
}

/** A run's ledger is in its folder, or else where its summary says. */
async function ledgerOfRun(folder: string): Promise<string> {
  const own = join(folder, RUN_LEDGER);
  if (existsSync(own)) return own;
  const summary = await readFile(join(folder, SUMMARY_FILE), "utf8")
    .then(JSON.parse)
    .catch(() => null);
  if (typeof summary?.ledger?.file === "string") return summary.ledger.file;
  throw new InputError(
    `${folder}: this folder names no ledger, as when its run on a robot was killed. Give the ledger's file, or the cell that ran.`,
  );
}

async function ledgerNamedBy(source: string): Promise<string> {
  if (/\.ya?ml$/.test(source) || (!(await isFile(source)) && (await readyCells()).includes(source)))
    return ledgerOf(await loadCell(source));
  return existsSync(source) && !(await isFile(source)) ? ledgerOfRun(source) : source;
}

/** The ledger that a file, a run's folder or a cell stands for. It must exist. */
export async function findLedger(source: string): Promise<string> {
  const file = await ledgerNamedBy(source);
  if (existsSync(file)) return file;
  throw new InputError(
    `${file}: there is no ledger there. Give a ledger, the folder of a run, or a cell that has run on a robot.`,
  );
}
