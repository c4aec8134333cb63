import type { Command } from "commander";
import { loadCell, type Rollback, rollBack, tupleName } from "../index.ts";
import { shortPath } from "./describe-summary.ts";
import { importExtension } from "./flags.ts";
import { conclude, table } from "./output.ts";
import { addTrialFlags, filesOf, type TrialFlags } from "./sign.ts";

function describeCard({ card }: Rollback): string {
  if (!card) return "none: promote and sign it before it moves hardware";
  const expired = Date.parse(card.expires) <= Date.now();
  return `${shortPath(card.file)}, ${expired ? "which has expired: promote and sign it again" : `until ${card.expires}`}`;
}

function describe(result: Rollback): string {
  const { withdrawn, selected, restore } = result;
  const rows = [
    ["Withdrawn", tupleName(withdrawn)],
    [
      "Serve",
      `checkpoint ${JSON.stringify(selected.checkpoint)}, config ${JSON.stringify(selected.configHash)}`,
    ],
    ["Cell", restore.length > 0 ? `put back its earlier ${restore.join(", ")}` : "fits as it is"],
    ["Card", describeCard(result)],
  ];
  return `Selected tuple ${selected.hash.slice(0, 12)}. It counts from the next run.\n${table(rows)}`;
}

export function addRollback(program: Command): void {
  const command = program.command("rollback").description("select the previous tuple in a cell's manifest");
  addTrialFlags(command).action(async (source: string, flags: TrialFlags) => {
    const cell = await loadCell(source, { extension: await importExtension(flags.extension) });
    const result = await rollBack(cell, filesOf(flags));
    conclude(flags, result, () => describe(result), true);
  });
}
