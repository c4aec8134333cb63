import type { Bus } from "../../actors/bus.ts";
import type { BaseSettings } from "../../actors/cell/base.ts";
import type { Cell } from "../../actors/cell/cell.ts";
import { BaseExecutor } from "../../actors/executor/base-executor.ts";
import type { ExecutorReport } from "../../actors/inputs.ts";
import type { CommandPacket } from "../../actors/packets.ts";
import type { Base } from "../../actors/ports.ts";
import { InputError, messageOf } from "../errors.ts";
import { BaseLink, type BaseState } from "./base-link.ts";
import type { Inbox } from "./inbox.ts";

/** The edge towards a base's driver in this process, which is written to through an executor of its own. */
export class LocalBaseLink extends BaseLink {
  private readonly driver: Base;
  private readonly executor: BaseExecutor;
  private reported: ExecutorReport | null = null;

  constructor(
    driver: Base | undefined,
    cell: Cell,
    settings: BaseSettings,
    inbox: Inbox,
    mayWrite: boolean,
    gate: Pick<Bus, "baseSent">,
  ) {
    super(settings, inbox, mayWrite, gate);
    if (typeof driver?.read !== "function" || typeof driver.write !== "function")
      throw new InputError(
        `Cell "${cell.name}" has a base, and the robot has none. Give it a \`base\` with \`read\` and \`write\`.`,
      );
    this.driver = driver;
    const { rateHz, leaseTtlMs } = cell.robot;
    this.executor = new BaseExecutor({ ...settings, rateHz, leaseTtlMs });
  }

  override get outputsZero(): boolean {
    return this.executor.atRest;
  }

  read(nowMs: number): BaseState {
    const { executor } = this;
    const state = this.take(nowMs);
    executor.watch(nowMs);
    executor.observe(state.base, state.baseT);
    const { report } = executor;
    if (report !== this.reported) this.inbox.put({ type: "executor", resource: "base", report });
    this.reported = report;
    this.reseedGate(executor.output);
    return state;
  }

  send(command: CommandPacket | null, nowMs: number): void {
    const velocity = this.executor.next(command, nowMs);
    // The last line of the hardware rule, whatever the core was told.
    if (!velocity || !this.mayWrite) return;
    this.commanded = true;
    try {
      const written: unknown = this.driver.write([...velocity], nowMs);
      if (written instanceof Promise) written.catch(this.fail);
    } catch (error) {
      this.fail(error);
    }
  }

  private take(nowMs: number): BaseState {
    try {
      return this.check(this.driver.read(nowMs));
    } catch (error) {
      this.problem = `the base's read threw: ${messageOf(error)}`;
      return this.check(null);
    }
  }

  private readonly fail = (error: unknown): void =>
    this.executor.refused(`The base's driver failed: ${messageOf(error)}`);
}
