import { BaseExecutor } from "../../actors/executor/base-executor.ts";
import { World } from "./world.ts";

const UNSEEN = { featuresMatch: "unknown", regionEmpty: "unknown", trackId: null, gripperOpen: "unknown" };
const EMPTY_HANDED = { ...UNSEEN, inRegion: "unknown", movesWithGripper: "unknown", holding: false };

/** The same world on an ideal base, with its real executor, a ledger that answers at once, and an empty gripper. */
export class MobileWorld extends World {
  baseVelocity = [0, 0, 0];

  constructor(cell, options) {
    super(cell, options);
    this.baseExecutor = new BaseExecutor({ ...cell.base, ...cell.robot });
    this.core.bus.intent$.subscribe(({ kind, step }) => {
      if (kind === "intent") this.inputs.push({ type: "ledger", durable: step });
    });
  }

  tick(lateByMs = 0) {
    const command = super.tick(lateByMs);
    this.baseVelocity = this.baseExecutor.next(command, this.nowMs) ?? this.baseVelocity;
    return command;
  }

  read() {
    const base = [0, 0, 0, ...this.baseVelocity];
    this.baseExecutor.observe(base, this.nowMs);
    return { ...super.read(), base, baseT: this.nowMs };
  }

  takeInputs() {
    const { report } = this.baseExecutor;
    if (this.reportsArrive && report !== this.baseReported) {
      this.inputs.push({ type: "executor", resource: "base", report });
      this.baseReported = report;
    }
    this.inputs.push({ type: "inspection", inspection: { ...EMPTY_HANDED, atMs: this.nowMs } });
    return super.takeInputs();
  }
}
