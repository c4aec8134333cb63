import { randomBytes } from "node:crypto";
import { Census } from "./census.ts";
import { Reaper } from "./reaper.ts";
import { Running } from "./running.ts";
import type { NodeProcess, ProcessListeners, ProcessSpec } from "./types.ts";

/**
 * The processes of one bring-up. None outlives `close`, or this process.
 *
 * On Linux that holds for every descendant but one that has cleared its environment and lost both its parent
 * and its session's leader. Other POSIX systems are untested, and reach only a node's process group. Windows
 * is not supported.
 */
export class Processes {
  /** The name is this bring-up's alone, so a bring-up inside a node keeps both marks. */
  private readonly markVariable = `REINS_FAMILY_${randomBytes(8).toString("hex")}`;
  private readonly census = new Census(this.markVariable);
  private readonly reaper = new Reaper(this.markVariable);
  private readonly running = new Set<NodeProcess>();
  private started = 0;

  /** Never throws: a program that cannot start exits with an `error`. */
  start(spec: ProcessSpec, listeners: ProcessListeners = {}): NodeProcess {
    const { markVariable, census, reaper } = this;
    const node: NodeProcess = new Running(spec, listeners, {
      family: String(++this.started),
      markVariable,
      census,
      reaper,
      onStopped: () => this.running.delete(node),
    });
    this.running.add(node);
    return node;
  }

  /** Stops whatever has not been stopped, all at once, and then the reaper. */
  async close(): Promise<void> {
    while (this.running.size > 0) await Promise.all([...this.running].map((node) => node.stop()));
    await this.reaper.close();
  }
}
