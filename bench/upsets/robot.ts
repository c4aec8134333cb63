import { appendFileSync } from "node:fs";
import type { Robot } from "../../actors/ports.ts";
import { evidencePipe } from "../../src/bringup/evidence-pipe.ts";
import { loadCell } from "../../src/cell/load-cell.ts";
import { serveRobot } from "../../src/serve/serve-robot.ts";
import { monotonicMs } from "../../src/worker/vitals.ts";

// robot.js CELL [QUIRKS]
// A bridge that starts quickly: its joints are where they were last sent, and it notes each write in writes.jsonl.
// SIGUSR2 makes its feedback stale from then on.

export interface RobotQuirks {
  readonly pose?: readonly number[];
  /** Until it is powered, its driver gives zeros. */
  readonly poweredAfterMs?: number;
  readonly isStale?: boolean;
}

const cell = await loadCell(process.argv[2]);
const quirks: RobotQuirks = JSON.parse(process.argv[3] ?? "{}");
const poweredAtMs = monotonicMs() + (quirks.poweredAfterMs ?? 0);
let q = quirks.pose ?? cell.robot.home;
let staleByMs = quirks.isStale ? 60_000 : 0;

const robot: Robot = {
  simulated: true,
  read: (nowMs) => ({ q: monotonicMs() < poweredAtMs ? q.map(() => 0) : q, atMs: nowMs - staleByMs }),
  write(position) {
    q = [...position];
    appendFileSync("writes.jsonl", `${JSON.stringify({ pid: process.pid, atMs: monotonicMs(), q })}\n`);
  },
};
const served = await serveRobot(robot, { cell, port: 0, report: evidencePipe() });
process.on("SIGTERM", () => served.close());
process.on("SIGUSR2", () => {
  staleByMs = 60_000;
});
