import { type Command, Option } from "commander";
import { type LedgerReport, type MissionReport, recover, WHEREABOUTS, type Whereabouts } from "../index.ts";
import { conclude, JSON_HELP, type JsonFlag, quoted, table } from "./output.ts";

interface RecoverFlags extends JsonFlag {
  readonly object?: Whereabouts;
  readonly resume?: boolean;
  readonly abandon?: boolean;
}

const STANDINGS: Record<MissionReport["status"], string> = {
  recover_required: "is unfinished: RECOVER_REQUIRED",
  cleared: "is cleared to resume",
  succeeded: "succeeded",
  abandoned: "was abandoned",
  unstarted: "ended before it moved anything",
};

function stepRows({ steps }: MissionReport): string[][] {
  const rows = steps.map(({ card, intended, accepted, result }) => [
    card,
    accepted ?? "not known",
    result ?? "OPEN",
    intended,
  ]);
  return [["card", "accepted", "result", "intended"], ...rows];
}

function nextRows(file: string, { status, statement, resumesAt }: MissionReport): string[][] {
  const command = `reins recover ${quoted(file)} --object`;
  const resumes = Object.entries(resumesAt);
  if (status === "cleared")
    return [
      [
        "Next",
        `Run the cell again with this ledger. It goes on at ${Object.fromEntries(resumes)[statement ?? ""]}.`,
      ],
    ];
  if (status !== "recover_required") return [];
  return [
    ["Next", "Look where the object is, and say so:"],
    ...resumes.map(([stage, card]) => [`Resume at ${card}`, `${command} ${stage} --resume`]),
    ...WHEREABOUTS.map((where) => ["Abandon", `${command} ${where} --abandon`]),
  ];
}

export function describeLedger({ file, mission }: LedgerReport): string {
  if (!mission) return `${file} holds no mission.`;
  const { id, cell, begunAt, status, stopped, statement, steps } = mission;
  const facts = [
    ["Ledger", file],
    ...(stopped ? [["Stopped by", stopped]] : []),
    ...(statement ? [["Stated", `the object is "${statement}"`]] : []),
    ...nextRows(file, mission),
  ];
  const headline = `Mission ${id} of ${cell}, begun ${begunAt}, ${STANDINGS[status]}.`;
  return [headline, ...(steps.length > 0 ? [table(stepRows(mission))] : []), table(facts, "")].join("\n\n");
}

async function run(source: string, flags: RecoverFlags): Promise<void> {
  const decision = flags.resume ? "resume" : flags.abandon ? "abandon" : undefined;
  const report = await recover(source, { object: flags.object, decision });
  conclude(flags, report, () => describeLedger(report), report.mission?.status !== "recover_required");
}

export function addRecover(program: Command): void {
  program
    .command("recover")
    .description("inspect an interrupted mission, then resume or abandon it")
    .argument("[ledger]", "a ledger, the folder of a run, or a cell", "deliver")
    .addOption(new Option("--object <where>", "state where the object really is").choices(WHEREABOUTS))
    .addOption(new Option("--resume", "let the next run go on with the mission").conflicts("abandon"))
    .option("--abandon", "end the mission, so that the next run begins a new one")
    .option("--json", JSON_HELP)
    .action(run);
}
