import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { readyFolder } from "../../src/cell/find-cell.ts";
import type { PolicyQuirks } from "./policy.ts";
import type { RobotQuirks } from "./robot.ts";

export type Graph = Record<string, Record<string, unknown>>;

const program = (name: string): string[] => ["{node}", join(import.meta.dirname, `${name}.js`)];
const readyCell = (name: string): Record<string, Graph> =>
  parse(readFileSync(join(readyFolder(), `${name}.yaml`), "utf8"));

export const robotCommand = (quirks: RobotQuirks = {}): string[] => [
  ...program("robot"),
  "{cell}",
  JSON.stringify(quirks),
];
export const policyCommand = (quirks: PolicyQuirks = {}): string[] => [
  ...program("policy"),
  "{ports.policy}",
  JSON.stringify(quirks),
];

/** The ready example's graph with a quick robot and policy. `changes` go over its nodes. */
export function quickGraph(changes: Graph = {}, maxAgeMs = 2000): Graph {
  const nodes = readyCell("insert").bringup.nodes as Graph;
  nodes.robot.command = robotCommand();
  nodes.policy.command = policyCommand();
  for (const node of Object.values(nodes)) node.evidence = { ...(node.evidence as object), maxAgeMs };
  const names = Object.keys({ ...nodes, ...changes });
  return Object.fromEntries(names.map((name) => [name, { ...nodes[name], ...changes[name] }]));
}

/** Slow and patient, so that several can share a busy machine. */
const PATIENT = { rateHz: 100, leaseTtlMs: 1500, maxStateAgeMs: 1500, ackTimeoutMs: 3000 };

/** The `follow` cell with a graph, as the text of a cell file. */
export function cellText(nodes: Graph, timing: object = PATIENT): string {
  const { robot, ...rest } = readyCell("follow");
  // The quick robot has no servos to lag.
  const { lagMs: _, collisionError: __, model, ...kept } = robot;
  const changed = { ...kept, ...timing, model: join(readyFolder(), String(model)) };
  return JSON.stringify({ ...rest, robot: changed, bringup: { nodes } }, null, 1);
}
