import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { describeCheck } from "../../src/cli/check-describe.ts";
import { checkCell, tupleOf } from "../../src/index.ts";
import { CELL, expectProblem, load } from "./fixture.ts";

const graph = (...nodes: string[]) =>
  `${CELL}bringup:\n  nodes:\n${nodes.map((node) => `    ${node}\n`).join("")}`;
const node = (name: string, more = "") => `${name}: { command: [x], ${more} }`;
const bad = (more: string) => `${node("bad", more)} #!`;

test.each([
  [[node("a", "needs: [b]"), node("b", "needs: [bad]"), bad("needs: [a]")], "a → b → bad → a"],
  [[bad("needs: [bad]")], "bad → bad"],
  [[node("robot"), bad("needs: [robto]")], 'there is no node "robto". Did you mean "robot"?'],
  [[bad("needs: [constructor]")], 'there is no node "constructor"'],
  [["a: { command: python3 serve.py } #!"], "never passes through a shell. Write a list"],
  [["a: { command: [python3 serve.py] } #!"], "no shell will split it"],
  [["a: { command: [{node}, a.js] } #!"], "Put a placeholder in quotes"],
  [["a: { role: policy } #!"], "it has no command"],
  [[bad('env: { A: "{outt}" }')], '"{outt}" is no placeholder'],
  [[node("a"), bad('cwd: "{a.folder}"')], 'Add "a" to its needs'],
  [[bad("env: { REINS_ROBOT_EPOCH: a }")], "the supervisor sets this variable"],
  [[node("a", "ports: [8000]"), bad("ports: [8000]")], 'the node "a" has port 8000 too'],
  [[node("a", "ports: [8000]"), bad('probe: { http: "http://localhost:8000" }')], "port 8000 too"],
  [[bad("probe: {}")], "Give just one of"],
  [[bad('probe: { http: "localhost:80" }')], "SCHEME://HOST:PORT"],
  [[bad('probe: { policy: "ws://localhost:1?token=abc" }')], "would go into the manifest"],
  [[bad("role: policy, once: true")], "must stay current"],
  [[bad("evidence: { schema: { a: { sameAs: b } } }")], "NODE.FIELD"],
  [[node("a", "role: bridge"), "run: { role: runtime } #!"], 'Add "a" to its needs'],
])("%j is refused", (nodes, words) => expectProblem(graph(...nodes), words));

test("a graph past its size is refused", () => {
  const nodes = Array.from({ length: 257 }, (_, at) => node(`n${at}`));
  return expectProblem(graph(...nodes).replace("nodes:", "nodes: #!"), "257 nodes. Give from 1 to 256");
});

test("the page's graph is shown by check, and changes the cell's hash but not its tuple", async () => {
  const page = readFileSync(new URL("../../docs/bringup.md", import.meta.url), "utf8");
  const [bare, cell] = [await load(CELL), await load(CELL + /```yaml\n(.*?)```/s.exec(page)?.[1])];
  const options = { identity: { checkpoint: "c", configHash: "h" }, driver: "d" };
  expect(cell.hash).not.toBe(bare.hash);
  expect(tupleOf(cell, options)).toEqual(tupleOf(bare, options));
  expect(describeCheck(await checkCell(cell))).toMatch(
    /1 +policy .* policy probe.*\n +2 +runtime +runtime +robot, policy/,
  );
});
