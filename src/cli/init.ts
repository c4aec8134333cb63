import type { Command } from "commander";
import { type InitOptions, type InitResult, initCell } from "../index.ts";
import { conclude, JSON_HELP, type JsonFlag, table } from "./output.ts";

function describe(result: InitResult, { out = "cell.yaml", tool }: InitOptions): string {
  const assumed = [...new Set(Object.values(result.assumed).flat())];
  const unguarded =
    result.shapeless.length > 0
      ? [["unguarded", `${result.shapeless.join(", ")} (no collision shapes)`]]
      : [];
  const found = table([
    ["joints", result.joints.join(", ")],
    ["grippers", result.grippers.join(", ") || "none"],
    ["tool", tool ? result.tool : `${result.tool} (picked: choose another with --tool)`],
    ["table", result.tableM === null ? "none" : `at z = ${result.tableM} m`],
    ["assumed", `${assumed.join(", ")} (marked in the file: confirm them before a real robot moves)`],
    ...unguarded,
  ]);
  const cell = /^[\w./-]+$/.test(out) ? out : `'${out.replaceAll("'", "'\\''")}'`;
  const next = table([
    [`reins run ${cell} --duration 5`, "see a scripted policy move it in simulation"],
    [`reins check ${cell} --policy URL`, "find out whether your policy server fits"],
    [`reins promote ${cell} --policy URL --robot MODULE`, "gather the evidence for moving the real robot"],
  ]);
  return `Wrote ${out}.\n${found}\n\nNext:\n${next}`;
}

export function addInit(program: Command): void {
  program
    .command("init")
    .description("write a cell for a robot, from its URDF or MJCF")
    .requiredOption("--robot <file>", "the robot's description")
    .option("--tool <frame>", "the link or site that is the tool (default: the likeliest)")
    .option("--out <file>", "a new file for the cell (default: cell.yaml)")
    .option("--json", JSON_HELP)
    .action(async (flags: InitOptions & JsonFlag) => {
      const result = await initCell(flags);
      conclude(flags, result, () => describe(result, flags), true);
    });
}
