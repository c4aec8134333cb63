import { armBehind } from "../remote/robot-at.ts";
import type { Session } from "../runtime/session.ts";

/** How a supervised control thread stands. It comes from a tick, so a thread that is stuck gives none. */
export interface Vitals {
  readonly authorityEpoch: number;
  /** Held or on offer, in the core or at an executor. */
  readonly hasLease: boolean;
  /** No lease, and the commands have come to rest. */
  readonly isHeld: boolean;
  readonly awaitsPerson: boolean;
  readonly isConnected: boolean;
  readonly isRecording: boolean;
  /** What is wrong with the robot's state, if it is not valid. */
  readonly stateProblem: string | null;
  /** The newest state's step, and when it came on the system's monotonic clock. */
  readonly step: number;
  readonly stepAtMs: number;
  /** How many revocations the core has taken. */
  readonly revocations: number;
}

/** The system's monotonic clock, which all its processes share. */
export const monotonicMs = (): number => Number(process.hrtime.bigint()) / 1e6;

/** The returned function goes after each tick. It tells every `everyMs`, and at once of a hold. */
export function watchVitals(session: Session, everyMs: number, tell: (vitals: Vitals) => void): () => void {
  const { core } = session;
  const arm = armBehind(session.options.robot);
  const connections = [arm?.connection ?? [], arm?.base?.connection ?? []].flat();
  let [isValid, wasHeld, revocations, dueMs] = [false, false, 0, 0];
  core.bus.state$.subscribe(({ valid }) => {
    if (valid !== isValid) dueMs = 0;
    isValid = valid;
  });
  core.bus.transition$.subscribe(() => {
    if (!core.snapshotOf("authority").context.lease) dueMs = 0;
  });
  core.bus.input$.subscribe(({ input }) => {
    if (input.type === "permit" && input.news.kind === "revoked") [revocations, dueMs] = [revocations + 1, 0];
  });
  return () => {
    const { epoch, lease } = core.snapshotOf("authority").context;
    const hasLease = lease !== null || connections.some(({ lost, state }) => !lost && state?.report.lease);
    const isHeld = !hasLease && core.sent.atRest;
    if (core.bus.nowMs < dueMs && isHeld === wasHeld) return;
    [wasHeld, dueMs] = [isHeld, core.bus.nowMs + everyMs];
    const [{ state, arrivedAtMs }] = connections;
    tell({
      ...{ authorityEpoch: epoch, hasLease, isHeld, revocations, awaitsPerson: core.awaitsPerson },
      isConnected: connections.every(({ lost, state }) => lost === null && state !== null),
      isRecording: session.recorder !== null && !session.recorder.lost,
      stateProblem: isValid ? null : (session.link.problem ?? "none has come"),
      step: state?.step ?? 0,
      stepAtMs: monotonicMs() - (performance.now() - arrivedAtMs),
    });
  };
}
