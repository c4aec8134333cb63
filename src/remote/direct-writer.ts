import { MotionState } from "../../actors/motion/state.ts";
import { Commander } from "./commander.ts";
import type { RemoteArm } from "./remote-arm.ts";

const STATE_TIMEOUT_MS = 10_000;
const LEASE = { id: "direct-1", epoch: 1, mode: "position" } as const;

/** Writes to a simulator with no runtime between, as the conformance suite does. Each write is one period. */
export class DirectWriter {
  private readonly commander: Commander;
  private readonly motion: MotionState;
  private cycle = 0;

  constructor(private readonly arm: RemoteArm) {
    this.commander = new Commander(arm);
    this.motion = new MotionState(arm.joints.names.length);
  }

  async write(position: readonly number[], torque: readonly number[] | null): Promise<void> {
    if (this.cycle === 0) {
      const start = this.arm.holding(position) ?? position;
      this.motion.restAt(start);
      await this.play(start, torque, null);
    }
    await this.play(position, torque, LEASE.id);
  }

  private async play(
    sent: readonly number[],
    torque: readonly number[] | null,
    lease: string | null,
  ): Promise<void> {
    await this.nextState();
    this.motion.push(sent);
    const offer = lease ? null : LEASE;
    this.commander.send({ cycle: this.cycle++, lease, epoch: LEASE.epoch, offer, sent, torque }, this.motion);
    await this.nextState();
  }

  private async nextState(): Promise<void> {
    const { connection, hello, base } = this.arm;
    if (base && !connection.awaitsAnswer) {
      await base.catchUp(true);
      base.take(0);
      base.connection.pass();
    }
    const came = await connection.until(() => connection.awaitsAnswer, STATE_TIMEOUT_MS);
    const problem = came ? connection.state?.report.fault?.message : (connection.lost ?? "no state came.");
    if (problem) throw new Error(`${hello.device}: ${problem}`);
  }
}
