import type { EstimatorEvidence } from "../../../actors/bringup/evidence.ts";
import type { Hello } from "../../remote/messages.ts";
import { evidencePipe } from "../evidence-pipe.ts";
import { JointFilter } from "./joint-filter.ts";
import { followStates } from "./states.ts";

// estimator.js bridge://HOST:PORT
// Filters the robot's joints, and reports its own evidence. Only a new state renews that.

const REPORT_EVERY_MS = 100;

const [endpoint] = process.argv.slice(2);
const report = evidencePipe() ?? console.log;
const filters: JointFilter[] = [];
let filteredToMs: number | null = null;
let reportAtMs = 0;

function filter(q: readonly number[], measuredAtMs: number): void {
  const spanMs = Math.max(0, measuredAtMs - (filteredToMs ?? measuredAtMs));
  for (const [joint, reading] of q.entries()) {
    filters[joint] ??= new JointFilter();
    filters[joint].predict(spanMs / 1000);
    filters[joint].correct(reading);
  }
  filteredToMs = measuredAtMs;
}

function evidenceOf({ joints }: Hello, inputAgeMs: number): EstimatorEvidence {
  return {
    inputEndpoint: endpoint,
    inputAgeMs,
    robotEpoch: Number(process.env.REINS_ROBOT_EPOCH),
    configGeneration: Number(process.env.REINS_CONFIG_GENERATION),
    // The executor sends ages and not times, so its readings are on this process's clock already.
    clockOffsetMs: 0,
    frame: "joints",
    units: joints.map(({ unit }) => unit).join(),
    state: filters.map(({ position }) => position),
    uncertainty: Math.max(...filters.map(({ uncertainty }) => uncertainty)),
  };
}

followStates(endpoint, ({ q, ageMs, step }, hello) => {
  if (ageMs === null || !q?.every(Number.isFinite)) return;
  const nowMs = performance.now();
  filter(q, nowMs - ageMs);
  if (nowMs < reportAtMs) return;
  reportAtMs = nowMs + REPORT_EVERY_MS;
  const velocity = filters.map((each) => each.velocity);
  report({ ...evidenceOf(hello, Math.max(0, ageMs)), velocity, tickEpoch: hello.robotEpoch, tick: step });
});
