import type { MainModule, MjModel } from "@mujoco/mujoco";
import type { LinkJoint, ModelJoint } from "../../actors/geometry/model.ts";
import { ids, namesOf, requireName, vectorAt } from "./fields.ts";

type Drive = Pick<LinkJoint, "source" | "multiplier" | "offset">;

/** `follower = gain × leader + bias`, each measured from its reference position. */
interface Coupling {
  readonly follower: number;
  readonly leader: number;
  readonly gain: number;
  readonly bias: number;
}

/** The equalities of one type that are in force when the model starts. */
export function activeEqualities(model: MjModel, type: { value: number }): number[] {
  return ids(model.neq).filter((id) => model.eq_type[id] === type.value && model.eq_active0[id]);
}

export function couplingsOf(mujoco: MainModule, model: MjModel, names: readonly string[]): Coupling[] {
  const stride = model.eq_data.length / model.neq;
  return activeEqualities(model, mujoco.mjtEq.mjEQ_JOINT)
    .filter((id) => model.eq_obj2id[id] >= 0)
    .map((id) => {
      const [bias, gain, ...higher]: number[] = model.eq_data.subarray(stride * id, stride * id + 5);
      const follower: number = model.eq_obj1id[id];
      if (higher.some((term) => term !== 0)) {
        throw new Error(
          `${names[follower]} follows another joint by a polynomial. Only a line is supported.`,
        );
      }
      return { follower, leader: model.eq_obj2id[id], gain, bias };
    });
}

/** Extends `drives` to every joint coupled to one in it. Either end of a coupling may be the commanded one. */
function followCouplings(drives: Map<number, Drive>, couplings: readonly Coupling[]): void {
  const reversed = couplings
    .filter(({ gain }) => gain !== 0)
    .map((c) => ({ follower: c.leader, leader: c.follower, gain: 1 / c.gain, bias: -c.bias / c.gain }));
  for (const [id, { source, multiplier, offset }] of drives) {
    for (const { follower, leader, gain, bias } of [...couplings, ...reversed]) {
      if (leader !== id || drives.has(follower)) continue;
      drives.set(follower, { source, multiplier: gain * multiplier, offset: gain * offset + bias });
    }
  }
}

/** The commanded joints, and by MuJoCo's id every joint that they move. The rest stay at their reference. */
export function jointsOf(
  mujoco: MainModule,
  model: MjModel,
  wanted: readonly string[] | undefined,
): { commanded: ModelJoint[]; moving: Map<number, LinkJoint> } {
  const { mjJNT_HINGE, mjJNT_SLIDE } = mujoco.mjtJoint;
  const names = namesOf(mujoco, model, "joint");
  const kindOf = (id: number): "hinge" | "slide" =>
    model.jnt_type[id] === mjJNT_HINGE.value ? "hinge" : "slide";
  const usable = ids(model.njnt).filter((id) =>
    [mjJNT_HINGE.value, mjJNT_SLIDE.value].includes(model.jnt_type[id]),
  );
  const couplings = couplingsOf(mujoco, model, names);
  for (const [index, name] of (wanted ?? []).entries()) {
    requireName(
      name,
      usable.map((id) => names[id]),
      "hinge or slide joint",
    );
    if (wanted?.indexOf(name) !== index) throw new Error(`The joint "${name}" is listed twice.`);
  }
  const chosen =
    wanted?.map((name) => names.indexOf(name)) ??
    usable.filter((id) => couplings.every(({ follower }) => follower !== id));
  const drives = new Map<number, Drive>(
    chosen.map((id, source) => [
      id,
      { source, multiplier: 1, offset: 0 - model.qpos0[model.jnt_qposadr[id]] },
    ]),
  );
  followCouplings(drives, couplings);
  const commanded = chosen.map((id) => {
    const [lower, upper]: number[] = model.jnt_range.subarray(2 * id, 2 * id + 2);
    return {
      name: names[id],
      kind: kindOf(id),
      ...(lower < upper ? { lower, upper } : { lower: null, upper: null }),
    };
  });
  const moving = [...drives].map(([id, drive]): [number, LinkJoint] => [
    id,
    { kind: kindOf(id), axis: vectorAt(model.jnt_axis, id), anchor: vectorAt(model.jnt_pos, id), ...drive },
  ]);
  return { commanded, moving: new Map(moving) };
}
