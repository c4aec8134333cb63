import type { ExecutorReport, Input, InputOf } from "../../actors/inputs.ts";
import type { Inbox } from "./inbox.ts";

type Stopped = InputOf<"executor.stopped">;

const isReset = (input: Input): boolean => input.type === "human" && input.request.action === "reset";

/**
 * Decides when the gate is told where the executor really is: at once, but for a driver's refusal. After that the gate
 * plays its stop out, so that `sent` keeps its limits, and only a person's reset takes it back to where the arm was left.
 */
export class Reseeder {
  private withheld: Stopped | null = null;

  constructor(private readonly inbox: Inbox) {}

  /** With each report. `stopped` is null while the executor is at the gate's last command. */
  hear(stopped: Stopped | null, { fault }: Pick<ExecutorReport, "fault">): void {
    this.withheld = fault?.code === "CONTROLLER_REJECTED" ? stopped : null;
    if (stopped && !this.withheld) this.inbox.put(stopped);
  }

  /** A tick's inputs, as the core is to get them. The reset waits a tick, in which the executor clears its fault. */
  screen(inputs: readonly Input[]): readonly Input[] {
    const { withheld } = this;
    const reset = withheld && inputs.find(isReset);
    if (!reset) return inputs;
    this.withheld = null;
    this.inbox.put(reset);
    return [...inputs.filter((input) => !isReset(input)), withheld];
  }
}
