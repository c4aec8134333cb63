import { STAGES, type Stage } from "../../actors/mission/statement.ts";
import { InputError } from "../errors.ts";
import { checkKeys } from "../runtime/options.ts";
import { type EntryBody, stamped, type Whereabouts } from "./entries.ts";
import { openLedger } from "./ledger.ts";
import { isUnfinished, type LedgerReport, type MissionReport, missionOf } from "./mission.ts";
import { findLedger } from "./place.ts";

export const WHEREABOUTS: readonly Whereabouts[] = [...STAGES, "elsewhere"];

export interface RecoverOptions {
  /** A person's statement of where the object is. */
  readonly object?: Whereabouts;
  /** Only with a statement, now or earlier. To resume moves nothing: it lets the next run go on. */
  readonly decision?: "resume" | "abandon";
}

function checkOptions(options: RecoverOptions): void {
  const { object, decision } = options;
  checkKeys(options, ["object", "decision"]);
  if (object !== undefined && !WHEREABOUTS.includes(object))
    throw new InputError(`The object cannot be "${object}". Give one of ${WHEREABOUTS.join(", ")}.`);
  if (decision !== undefined && decision !== "resume" && decision !== "abandon")
    throw new InputError(`There is no decision "${decision}". Give resume or abandon.`);
}

function decide(file: string, mission: MissionReport, { object, decision }: RecoverOptions): EntryBody {
  const stated = object ?? mission.statement;
  if (!stated)
    throw new InputError(
      `${file}: nobody has said where the object is. Look, then add --object with one of ${WHEREABOUTS.join(", ")}.`,
    );
  if (decision === "abandon") return { kind: "ended", as: "abandoned" };
  const card = mission.resumesAt[stated as Stage];
  if (card) return { kind: "cleared", card, object: stated as Stage };
  const fitting = Object.keys(mission.resumesAt).map((stage) => `"${stage}"`);
  throw new InputError(
    `${file}: the mission cannot go on with the object "${stated}"${fitting.length > 0 ? `, only with it ${fitting.join(" or ")}` : ""}. Abandon it, and begin a new one.`,
  );
}

function entriesFor(file: string, mission: MissionReport | null, options: RecoverOptions): EntryBody[] {
  const { object, decision } = options;
  if (!object && !decision) return [];
  if (!mission || !isUnfinished(mission))
    throw new InputError(`${file}: no mission is unfinished, so there is nothing to recover.`);
  const statement: EntryBody[] = object ? [{ kind: "statement", object }] : [];
  return decision ? [...statement, decide(file, mission, options)] : statement;
}

/** Inspects the ledger of a file, a run's folder or a cell. With options, writes a person's statement and decision. */
export async function recover(source: string, options: RecoverOptions = {}): Promise<LedgerReport> {
  checkOptions(options);
  const ledger = await openLedger(await findLedger(source));
  try {
    const { file, entries } = ledger;
    const added = entriesFor(file, missionOf(entries), options).map(stamped);
    if (added.length > 0) await ledger.append(added);
    return { file, mission: missionOf([...entries, ...added]) };
  } finally {
    await ledger.close();
  }
}
