import type { Cell } from "../../actors/cell/cell.ts";
import type { Card, Skill } from "../../actors/cell/resolve-skill.ts";
import { encodeActions, type Waypoint } from "../../actors/contract/encode.ts";
import { layoutOf } from "../../actors/contract/layout.ts";
import { shifted } from "../../actors/geometry/pose.ts";
import type { Observation, PolicyFunction } from "../policy/policy.ts";
import type { Cast, Script } from "./rehearse.ts";

const MAX_ACTIONS = 300;
const STEP_RAD = 0.05;
const STEP_M = 0.01;

/** A well-formed chunk that no arm can follow: a joint through its limit, or the tool through the floor. */
function infeasibleChunk(cell: Cell, { actions }: Card, { q }: Observation): number[][] {
  const layout = layoutOf(cell, actions);
  const driven = layout.joints.find(({ isGripper }) => !isGripper)?.joint;
  const step = Math.min(actions.maxStep / 2, driven === undefined ? STEP_M : STEP_RAD);
  const after = (steps: number): Waypoint =>
    driven === undefined
      ? { q, poses: layout.poses.map(({ tool }) => shifted(tool.poseAt(q), [0, 0, -step * steps])) }
      : { q: q.map((position, joint) => (joint === driven ? position + step * steps : position)) };
  const length = Math.min(actions.maxCount, MAX_ACTIONS);
  return encodeActions(
    layout,
    q,
    Array.from({ length }, (_, action) => after(action + 1)),
  );
}

/** The policy's replies give way to infeasible ones, until fallback has stopped the arm to replan. */
export function outOfReach({ cell, policy }: Cast, skill: Skill): Pick<Script, "policy" | "watch"> {
  let hasStopped = false;
  const infer: PolicyFunction = (observation, signal) =>
    hasStopped || observation.wants === "poses"
      ? policy.infer(observation, signal)
      : infeasibleChunk(cell, skill.card(observation.card), observation);
  return {
    policy: { simulated: true, label: policy.label, connect: policy.connect?.bind(policy), infer },
    watch: ({ transitions$ }) =>
      transitions$.subscribe(({ to }) => {
        hasStopped ||= to === "REPLAN_OR_RETREAT";
      }),
  };
}
