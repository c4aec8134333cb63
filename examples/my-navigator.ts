import {
  type ActionReport,
  type BaseVelocity,
  createRuntime,
  loadCell,
  type NavigationGoal,
  type Navigator,
  simulate,
  standIn,
} from "reins";

// A host's own navigator. It only proposes: Reins limits each velocity, and brakes when they stop coming.

const turn = (rad: number): number => Math.atan2(Math.sin(rad), Math.cos(rad));
let live: { goal: NavigationGoal; report: ActionReport<BaseVelocity>; there: boolean } | null = null;

const navigator: Navigator = {
  start(goal, report) {
    console.log(`to ${goal.station}${goal.realigning ? ", again" : ""}`);
    live = { goal, report, there: false };
  },
  tick({ base }) {
    if (!live || !base) return;
    const { goal, report } = live;
    const [dx, dy] = [goal.pose[0] - base[0], goal.pose[1] - base[1]];
    const distanceM = Math.hypot(dx, dy);
    live.there ||= distanceM < 0.01;
    const offRad = turn((live.there ? goal.pose[2] : Math.atan2(dy, dx)) - base[2]);
    const forwardMps = live.there || Math.abs(offRad) > 0.1 ? 0 : Math.min(goal.speedMps, 2 * distanceM);
    report.feedback(live.there ? "aligning" : `${distanceM.toFixed(1)} m to go`);
    if (live.there && Math.abs(offRad) < 0.02) report.succeed();
    else report.propose([forwardMps, 0, 3 * offRad]);
  },
  cancel() {
    live = null;
  },
};

const cell = await loadCell("deliver");
const runtime = await createRuntime({ cell, robot: await simulate(cell), policy: standIn(cell), navigator });
const { outcome } = await runtime.run();
console.log(outcome);
process.exitCode = outcome === "succeeded" ? 0 : 1;
