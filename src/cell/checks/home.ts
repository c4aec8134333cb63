import type { CellSettings } from "../../../actors/cell/cell.ts";
import { resolveWorld } from "../../../actors/cell/resolve-world.ts";
import { tooNear } from "../../../actors/geometry/clearance/findings.ts";
import type { PairCode } from "../../../actors/geometry/clearance/pair.ts";
import { PairList } from "../../../actors/geometry/clearance/pairs.ts";
import { Scene } from "../../../actors/geometry/clearance/scene.ts";
import type { RobotModel } from "../../../actors/geometry/model.ts";
import { Placement } from "../../../actors/geometry/placement.ts";
import { type JointLimits, StepLimits } from "../../../actors/motion/limits.ts";
import type { Path, Problems } from "../problem.ts";

const fixesFor = (pose: string): Readonly<Record<PairCode, string>> => ({
  COLLISION: `Move ${pose} clear of it, or teach this pose as robot.rest too.`,
  SELF_COLLISION: `Move ${pose}, or list the two in robot.mayTouch if they touch by design.`,
  KEEP_OUT: `Move ${pose} out of the keep-out volume.`,
  WORKSPACE_LIMIT: `Move ${pose}, or widen world.workspace.`,
});

/** The nearest pair of each kind that is too near. Measured directly, since `Clearance` forgives a start. */
function breachesAt(list: PairList, pose: readonly number[]): [PairCode, string][] {
  const q = Float64Array.from(pose);
  return list.pairs
    .map((pair) => ({ pair, distanceM: pair.measure(q) }))
    .filter(({ pair, distanceM }) => distanceM < pair.requiredM)
    .sort((a, b) => a.distanceM - b.distanceM)
    .filter(({ pair }, index, all) => all.findIndex((one) => one.pair.code === pair.code) === index)
    .map(({ pair, distanceM }) => [pair.code, tooNear(pair, distanceM, pair.requiredM).message]);
}

/** Home and the stow pose by themselves, and the stowed arm in the map at each station. */
export function* checkPosesAreClear(cell: CellSettings, model: RobotModel, limits: JointLimits): Problems {
  const { home, rest, rateHz } = cell.robot;
  const list = new PairList(new Scene(model, new StepLimits(limits, rateHz)), resolveWorld(cell), undefined);
  function* checkAlone(path: Path, name: string, pose: readonly number[]): Problems {
    if (rest?.every((value, index) => value === pose[index])) return;
    for (const [code, breach] of breachesAt(list, pose))
      yield { path, message: `in this pose, ${breach}. ${fixesFor(name)[code]}` };
  }
  yield* checkAlone(["robot", "home"], "home", home);
  const stow = cell.base?.stow.joints;
  if (stow?.length !== home.length) return;
  yield* checkAlone(["base", "stow", "joints"], "the stow pose", stow);
  const anywhere = breachesAt(list, stow).map(([, breach]) => breach);
  for (const [name, { pose }] of Object.entries(cell.mission?.stations ?? {})) {
    list.place(Placement.of(cell, pose));
    for (const [, breach] of breachesAt(list, stow).filter(([, one]) => !anywhere.includes(one))) {
      const message = `with the arm stowed there, ${breach}. Move the station, or base.stow.joints.`;
      yield { path: ["mission", "stations", name, "pose"], message };
    }
  }
}
