import type { Command } from "commander";
import { type InitOptions, type InitResult, initCell } from "../index.ts";
import { conclude, JSON_HELP, type JsonFlag, quoted, table } from "./output.ts";

function bridgeRows({ bridge }: InitResult): string[][] {
  if (!bridge) return [];
  return [
    ["bridge", `${bridge.device}, at ${bridge.rateHz} Hz`],
    ["cameras", bridge.cameras.join(", ") || "none"],
    ...bridge.unchecked.map((sentence) => ["unchecked", sentence]),
  ];
}

function describe(result: InitResult, { out = "cell.yaml", tool, bridge }: InitOptions): string {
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
    ...bridgeRows(result),
  ]);
  const cell = quoted(out);
  const robot = `--robot ${bridge === undefined ? "URL" : quoted(bridge)}`;
  const next = table([
    bridge === undefined
      ? [`reins run ${cell} --duration 5`, "see a scripted policy move it in simulation"]
      : [`reins check ${cell} ${robot}`, "pose the arm by hand, and see whether the model agrees"],
    [
      `reins check ${cell} --policy URL${bridge === undefined ? "" : ` ${robot}`}`,
      "find out whether your policy server fits",
    ],
    [`reins promote ${cell} --policy URL ${robot}`, "gather the evidence for moving the real robot"],
  ]);
  return `Wrote ${out}.\n${found}\n\nNext:\n${next}`;
}

export function addInit(program: Command): void {
  program
    .command("init")
    .description("write a cell for a robot, from its URDF or MJCF")
    .requiredOption("--robot <file>", "the robot's description")
    .option("--tool <frame>", "the link or site that is the tool (default: the likeliest)")
    .option("--bridge <url>", "a running bridge, for the robot's ranges, rate, units and cameras")
    .option("--out <file>", "a new file for the cell (default: cell.yaml)")
    .option("--json", JSON_HELP)
    .action(async (flags: InitOptions & JsonFlag) => {
      const result = await initCell(flags);
      conclude(flags, result, () => describe(result, flags), true);
    });
}
