import type { AnyStateMachine } from "xstate";
import type { Cell } from "../../actors/cell/cell.ts";
import type { TransitionPacket } from "../../actors/packets.ts";
import type { ChartSet } from "../../machines/root.ts";
import { InputError } from "../errors.ts";
import { closest } from "../suggest.ts";

interface Kind {
  readonly effect: string;
  /** What the value means, and what it is when left out. */
  readonly value?: { readonly unit: string; readonly otherwise: number; readonly max: number };
}

const ms = (otherwise: number): Kind["value"] => ({ unit: "ms", otherwise, max: 600_000 });
export const MAX_WRENCH_DELAY_MS = 2000;
const wrenchMs = (otherwise: number): Kind["value"] => ({ unit: "ms", otherwise, max: MAX_WRENCH_DELAY_MS });
const linkMs: Kind["value"] = { unit: "ms", otherwise: 50, max: 2000 };
const replies: Kind["value"] = { unit: "replies", otherwise: 1, max: 1e9 };
const lasting: Kind["value"] = { unit: "seconds", otherwise: Infinity, max: 1e9 };

export const FAULTS = {
  delay: { effect: "Every reply comes this much later.", value: ms(300) },
  jitter: { effect: "Every reply comes up to this much later.", value: ms(200) },
  drop: {
    effect: "This share of replies is lost. With no value, the next one.",
    value: { unit: "share", otherwise: 0, max: 1 },
  },
  reorder: { effect: "A reply is held back until after the next.", value: replies },
  duplicate: { effect: "A reply comes twice.", value: replies },
  disconnect: { effect: "The policy is unreachable.", value: lasting },
  nan: { effect: "A reply has a NaN in it.", value: replies },
  jump: { effect: "A reply jumps by 1.5 rad in the middle.", value: replies },
  "phase-change": { effect: "A reply is labelled for another phase.", value: replies },
  diverge: { effect: "Something drags the simulated arm off its command." },
  "controller-reject": { effect: "The driver refuses commands.", value: lasting },
  takeover: { effect: "A person takes over, and hands back after this long.", value: lasting },
  estop: { effect: "The external stop input is on.", value: lasting },
  "log-loss": { effect: "The recorder reports a lost packet." },
  "stale-state": { effect: "The robot's state freezes.", value: lasting },
  "stale-wrench": { effect: "The wrench and its stamp freeze.", value: lasting },
  "frozen-stamp": { effect: "The wrench's stamp freezes, and its numbers go on.", value: lasting },
  "frozen-wrench": { effect: "The wrench's numbers freeze, and its stamp goes on.", value: lasting },
  "wrench-delay": { effect: "The wrench comes this much later.", value: wrenchMs(40) },
  "hidden-delay": { effect: "The wrench comes this much later, with fresh stamps.", value: wrenchMs(60) },
  "wrench-drop": {
    effect: "This share of the wrench's samples is lost.",
    value: { unit: "share", otherwise: 0.7, max: 1 },
  },
  "wrong-normal": { effect: "The wrench changes the wrong way." },
  "wrong-frame": { effect: "The wrench is turned a quarter turn about the sensor's x axis." },
  "wrench-saturation": {
    effect: "Each force clips this far from its first reading.",
    value: { unit: "N", otherwise: 3, max: 1e4 },
  },
  "wrench-drift": {
    effect: "The force drifts along the sensor's x axis.",
    value: { unit: "N/s", otherwise: 0.25, max: 1e4 },
  },
  saturation: { effect: "Something holds the simulated tool back, so the controller stays at its bounds." },
  "controller-crash": { effect: "The contact owner throws." },
  "ack-loss": { effect: "The executors' acknowledgements are lost.", value: lasting },
  "ack-delay": { effect: "The executors' acknowledgements come this much later.", value: linkMs },
  "ack-duplicate": { effect: "The executors' acknowledgements come again 30 ms later.", value: lasting },
  "ack-reorder": { effect: "The executors' acknowledgements swap places in pairs.", value: lasting },
  "heartbeat-loss": { effect: "Commands to the executors are lost.", value: lasting },
  "heartbeat-delay": { effect: "Commands to the executors come this much later.", value: linkMs },
  "heartbeat-duplicate": { effect: "Commands to the executors come again 30 ms later.", value: lasting },
  "heartbeat-reorder": { effect: "Commands to the executors swap places in pairs.", value: lasting },
  "base-ack-loss": { effect: "The base's acknowledgements are lost.", value: lasting },
  "base-ack-delay": { effect: "The base's acknowledgements come this much later.", value: linkMs },
  "base-ack-duplicate": { effect: "The base's acknowledgements come again 30 ms later.", value: lasting },
  "base-ack-reorder": { effect: "The base's acknowledgements swap places in pairs.", value: lasting },
  "base-heartbeat-loss": { effect: "Commands to the base's executor are lost.", value: lasting },
  "base-heartbeat-delay": { effect: "Commands to the base's executor come this much later.", value: linkMs },
  "base-heartbeat-duplicate": {
    effect: "Commands to the base's executor come again 30 ms later.",
    value: lasting,
  },
  "base-heartbeat-reorder": {
    effect: "Commands to the base's executor swap places in pairs.",
    value: lasting,
  },
  cancel: { effect: "A person aborts the task." },
  "object-stuck": { effect: "The simulated part cannot be moved. In a mission, it sticks to the gripper." },
  "object-dropped": { effect: "A carried part slips out. Otherwise it bounces out of the bin once let go." },
  "object-hidden": { effect: "Perception no longer sees the part to deliver." },
  "look-alike": { effect: "Something that looks like the part lies in the bin." },
  "task-crash": { effect: "The task owner throws." },
  "proposer-crash": { effect: "The proposer throws." },
  "feasibility-crash": { effect: "Feasibility throws." },
  "fallback-crash": { effect: "Fallback throws." },
  "safety-crash": { effect: "The safety owner throws." },
  "human-crash": { effect: "The human owner throws." },
} as const satisfies Record<string, Kind>;
export type FaultKind = keyof typeof FAULTS;

const WRENCH_FAULTS: readonly FaultKind[] = [
  "stale-wrench",
  "frozen-stamp",
  "frozen-wrench",
  "wrench-delay",
  "hidden-delay",
  "wrench-drop",
  "wrong-normal",
  "wrong-frame",
  "wrench-saturation",
  "wrench-drift",
];

/** An executor in another process is sent each command with the stop from the gate's newest, so none can be held back. */
export const IN_PROCESS_FAULTS: readonly FaultKind[] = [
  "controller-reject",
  "heartbeat-delay",
  "heartbeat-duplicate",
  "heartbeat-reorder",
];

export function isOfLink(kind: FaultKind): boolean {
  return /^(base-)?(ack|heartbeat)-/.test(kind);
}

export function canActOn({ robot, world, contact, simulation, base }: Cell, kind: FaultKind): boolean {
  if (kind === "object-dropped" || kind === "object-hidden") return simulation.delivery !== undefined;
  if (kind === "look-alike") return simulation.delivery?.lookAlike !== undefined;
  if (kind === "object-stuck") return Object.keys(world.parts).length > 0;
  if (kind.startsWith("base-")) return base !== undefined;
  if (kind === "saturation") return contact !== undefined;
  return robot.hasWrench || !WRENCH_FAULTS.includes(kind);
}

export interface Fault {
  readonly kind: FaultKind;
  readonly value: number;
  /** Seconds, or the name of a state or card. */
  readonly when: number | string;
}

const DECIMAL = /^(\d+\.?\d*|\.\d+)$/;

function stateNames(node: AnyStateMachine["root"]): string[] {
  return Object.values(node.states).flatMap((child) => [child.key, ...stateNames(child)]);
}

/** Every state and card of a cell's charts. */
export function statesOf(charts: ChartSet): string[] {
  return [...new Set(Object.values(charts).flatMap(({ logic }) => stateNames(logic.root)))];
}

/** Whether a transition enters the state or card of this name. */
export function entersState({ fromPath, toPath }: TransitionPacket, state: string): boolean {
  if (!toPath.includes(state)) return false;
  const depth = toPath.split(".").indexOf(state);
  const upTo = (path: string): string => path.split(".", depth + 1).join(".");
  return depth >= 0 && upTo(fromPath) !== upTo(toPath);
}

/** Reads `kind[=value][@when]`. */
export function parseFault(spec: string, charts: ChartSet): Fault {
  const refuse = (cause: string): InputError => new InputError(`fault "${spec}": ${cause}`);
  const choose = (what: string, word: string, known: string[]): InputError => {
    const near = closest(word, known);
    return refuse(
      `there is no ${what} "${word}". ${near ? `Did you mean ${near}?` : `Use one of ${known.join(", ")}.`}`,
    );
  };
  const parts = /^([^=@]+)(?:=([^=@]*))?(?:@([^=@]*))?$/.exec(spec.trim());
  if (!parts) throw refuse("write it as kind[=value][@when], such as delay=300@1.");
  const [, kind, value, when = "0"] = parts;
  if (!Object.hasOwn(FAULTS, kind)) throw choose("kind", kind, Object.keys(FAULTS));
  const takes = (FAULTS[kind as FaultKind] as Kind).value;
  if (value !== undefined && !takes) throw refuse(`${kind} takes no value. Leave out "=${value}".`);
  if (
    value !== undefined &&
    takes &&
    !(DECIMAL.test(value) && Number(value) > 0 && Number(value) <= takes.max)
  ) {
    throw refuse(`its value (${takes.unit}) must be a number above 0 and at most ${takes.max}.`);
  }
  if (!DECIMAL.test(when)) {
    const states = statesOf(charts);
    if (!states.includes(when)) throw choose("time in seconds, state or card", when, states);
  }
  return {
    kind: kind as FaultKind,
    value: value === undefined ? (takes?.otherwise ?? 0) : Number(value),
    when: DECIMAL.test(when) ? Number(when) : when,
  };
}
