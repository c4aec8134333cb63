import type { NodeSettings } from "../cell/bringup.ts";
import type { Host } from "./host.ts";
import type { NodeRecord, Transition } from "./manifest.ts";

type Path = readonly (string | number)[];

export function blankRecord(name: string, settings: NodeSettings): NodeRecord {
  const { role, needs, once, onFailure, evidence, domain } = settings;
  return {
    role,
    needs,
    once,
    onFailure,
    evidence,
    domain: domain ?? name,
    restarts: 0,
    transitions: [],
    lives: [],
  };
}

/** Writes the manifest without ever reading it. */
export class Journal {
  /** The newest tick that a bridge reported. */
  robot: Transition["robot"] = null;
  private readonly host: Host;
  private readonly lengths = new Map<string, number>();

  constructor(host: Host) {
    this.host = host;
  }

  set(path: Path, value: unknown): void {
    this.host.note(path, value);
  }

  /** Returns the new entry's path. */
  add(list: Path, entry: unknown): Path {
    const key = list.join("\n");
    const path = [...list, this.lengths.get(key) ?? 0];
    this.lengths.set(key, (this.lengths.get(key) ?? 0) + 1);
    this.set(path, entry);
    return path;
  }

  addTransition(owner: Path, to: string, why: string): void {
    const transition: Transition = { to, atMs: this.host.nowMs(), why, robot: this.robot };
    this.add([...owner, "transitions"], transition);
  }
}
