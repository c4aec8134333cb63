import type { BridgeEvidence } from "../../actors/bringup/evidence.ts";
import type { Report } from "../bringup/evidence-pipe.ts";
import type { Hello, State } from "../remote/messages.ts";

const REPORT_EVERY_MS = 100;

/** Reports a bring-up's evidence of a served robot, for as long as its driver gives valid states. */
export class BridgeWitness {
  private dueMs = 0;
  private wasValid = false;

  constructor(
    private readonly hello: Hello,
    private readonly url: string,
    private readonly report: Report,
  ) {}

  see(state: State): void {
    const evidence = this.evidenceOf(state);
    const isValid = !("problem" in evidence);
    if (performance.now() < this.dueMs && isValid === this.wasValid) return;
    this.dueMs = performance.now() + REPORT_EVERY_MS;
    this.wasValid = isValid;
    this.report(evidence);
  }

  private evidenceOf({ step, q, ageMs, fault, report }: State): BridgeEvidence | { problem: string } {
    const { device, simulated, commands, robotEpoch } = this.hello;
    if (fault || ageMs === null || !q?.every(Number.isFinite))
      return { problem: `a valid state from ${device}${fault ? `: ${fault}` : ""}` };
    return {
      endpoint: this.url,
      robot: device,
      hardwareMode: simulated ? "simulated" : commands[0],
      tickEpoch: robotEpoch,
      tick: step,
      robotEpoch: Number(process.env.REINS_ROBOT_EPOCH),
      position: q,
      stateAgeMs: Math.max(0, ageMs),
      commandsEnabled: report.lease !== null,
    };
  }
}
