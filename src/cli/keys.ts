import { emitKeypressEvents, type Key } from "node:readline";
import type { Cell, Person } from "../index.ts";
import { tell } from "./output.ts";

const JOINT_JOG_SHARE = 0.15;
const TOOL_JOG_MPS = 0.05;

export const KEYS_HELP = [
  "Keys: space hold, c continue, t take over, b hand back, r reset, a approve, q quit.",
  "In episodes: s success, f failure, a go on (the scene is reset, or there is no verdict).",
  "After taking over: 1-9 pick a joint, left and right jog it, x y z and X Y Z jog the tool.",
].join("\n");

/** Turns the terminal's keys into a person's requests. Returns a function that gives the terminal back. */
export function readKeys(cell: Cell, person: Person, quit: () => void, say = tell): () => void {
  const { joints, velocity } = cell.limits;
  let picked = 0;
  const jogJoint = (sign: number) => (): void =>
    person.jog({
      joints: velocity.map((limit, joint) => (joint === picked ? sign * JOINT_JOG_SHARE * limit : 0)),
    });
  const actions = new Map<string | undefined, () => void>([
    ["space", person.hold],
    ["c", person.resume],
    ["t", person.takeOver],
    ["b", person.handBack],
    ["r", person.reset],
    ["a", person.approve],
    ["s", () => person.verdict("success")],
    ["f", () => person.verdict("failure")],
    ["q", quit],
    ["left", jogJoint(-1)],
    ["right", jogJoint(1)],
  ]);
  const onKey = (_: string, { name, ctrl, shift }: Key): void => {
    const axis = ["x", "y", "z"].indexOf(name ?? "");
    if (ctrl) {
      if (name === "c") quit();
    } else if (axis >= 0) {
      const speedMps = shift ? -TOOL_JOG_MPS : TOOL_JOG_MPS;
      person.jog({ tool: [0, 1, 2, 3, 4, 5].map((index) => (index === axis ? speedMps : 0)) });
    } else if (joints[Number(name) - 1]) {
      picked = Number(name) - 1;
      say(`Left and right now jog ${joints[picked]}.`);
    } else actions.get(name)?.();
  };
  emitKeypressEvents(process.stdin);
  process.stdin.setRawMode(true).on("keypress", onKey);
  return () => void process.stdin.off("keypress", onKey).setRawMode(false).pause();
}
