import { orderOf } from "../../../actors/bringup/graph.ts";
import {
  type BringupSettings,
  MAX_NODES,
  type NodeSettings,
  type Role,
} from "../../../actors/cell/bringup.ts";
import { portsOf } from "../../bringup/probes/address.ts";
import { choiceAmong, type Path, type Problems, quoted } from "../problem.ts";
import { checkNode } from "./bringup-node.ts";

type Nodes = BringupSettings["nodes"];

const at = (...path: Path): Path => ["bringup", "nodes", ...path];

function* checkNeeds(name: string, { needs }: NodeSettings, nodes: Nodes): Problems {
  for (const [index, need] of needs.entries()) {
    const path = at(name, "needs", index);
    if (!Object.hasOwn(nodes, need))
      yield { path, message: `there is no node ${quoted(need)}. ${choiceAmong(need, Object.keys(nodes))}` };
    else if (needs.indexOf(need) < index) yield { path, message: `"${need}" is here twice. Remove one.` };
  }
}

function* checkCycles(nodes: Nodes): Problems {
  for (const cycle of orderOf(nodes).cycles) {
    const [name, need] = cycle.slice(-2);
    yield {
      path: at(name, "needs", nodes[name].needs.indexOf(need)),
      message: `this closes a cycle, so none of it could start: ${cycle.join(" → ")}. Remove one of these needs.`,
    };
  }
}

function* checkPorts(nodes: Nodes): Problems {
  const owners = new Map<number, string>();
  for (const [name, node] of Object.entries(nodes)) {
    for (const port of portsOf(node)) {
      const owner = owners.get(port);
      owners.set(port, owner ?? name);
      if (owner === undefined) continue;
      yield {
        path: node.ports.includes(port) ? at(name, "ports", node.ports.indexOf(port)) : at(name, "probe"),
        message: `the node "${owner}" has port ${port} too. Give each node a port of its own.`,
      };
    }
  }
}

/** Endpoints are compared with those of the nodes that are needed, so these edges cannot be left out. */
function* checkRoles(nodes: Nodes): Problems {
  const having = (role: Role): string[] => Object.keys(nodes).filter((name) => nodes[name].role === role);
  function* checkEdge(name: string, role: Role): Problems {
    if (having(role).some((other) => nodes[name].needs.includes(other))) return;
    const [other] = having(role);
    const fix = other ? `Add "${other}" to its needs.` : "Add one, and list it under needs.";
    yield {
      path: at(name),
      inKey: true,
      message: `this ${nodes[name].role} needs no node of role ${role}. ${fix}`,
    };
  }
  const [runtime, ...more] = having("runtime");
  for (const name of more)
    yield { path: at(name, "role"), message: `"${runtime}" is the runtime already. Keep only one.` };
  if (runtime) yield* checkEdge(runtime, "bridge");
  if (runtime && having("policy").length > 0) yield* checkEdge(runtime, "policy");
  if (having("bridge").length > 0) for (const name of having("estimator")) yield* checkEdge(name, "bridge");
}

export function* checkBringup(bringup: BringupSettings | undefined): Problems {
  if (!bringup) return;
  const { nodes } = bringup;
  const count = Object.keys(nodes).length;
  if (count === 0 || count > MAX_NODES) {
    yield { path: at(), inKey: true, message: `there are ${count} nodes. Give from 1 to ${MAX_NODES}.` };
    return;
  }
  for (const [name, node] of Object.entries(nodes)) {
    yield* checkNeeds(name, node, nodes);
    for (const problem of checkNode(node)) yield { ...problem, path: at(name, ...problem.path) };
  }
  yield* checkCycles(nodes);
  yield* checkPorts(nodes);
  yield* checkRoles(nodes);
}
