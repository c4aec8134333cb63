import type { MainModule, MjData, MjModel } from "@mujoco/mujoco";
import type { Cell } from "../../../actors/cell/cell.ts";
import type { Pose, Vec3 } from "../../../actors/geometry/model.ts";
import { damageOf, InputError } from "../../errors.ts";
import { loadMujoco } from "../../model/mujoco.ts";
import { jointId, mjcfOf, TOOL_BODY, tame, toolId } from "./mjcf.ts";
import { toolNames } from "./tools.ts";

/** Distances are measured up to this. */
const FAR_M = 1;
const MAX_KEPT = 4;

type Kind = "mjOBJ_BODY" | "mjOBJ_GEOM" | "mjOBJ_JOINT";

interface Compiled {
  readonly mujoco: MainModule;
  readonly model: MjModel;
  readonly data: MjData;
  readonly witness: InstanceType<MainModule["DoubleBuffer"]>;
  /** The scene that last placed the robot. Auditors of one cell share all this. */
  placedBy: object | null;
}

const kept = new Map<string, Compiled>();
/** An auditor may still be using a model that is no longer kept. */
const disposal = new FinalizationRegistry<{ delete(): void }[]>((owned) => {
  for (const one of owned) one.delete();
});

function compile(mujoco: MainModule, xml: string): Compiled {
  const model = mujoco.MjModel.from_xml_string(xml);
  const [data, witness] = [new mujoco.MjData(model), new mujoco.DoubleBuffer(6)];
  const compiled = { mujoco, model, data, witness, placedBy: null };
  disposal.register(compiled, [witness, data, model]);
  return compiled;
}

/** MuJoCo's picture of one run's cell. Joint vectors are told apart by identity, and must not change. */
export class Scene {
  private readonly token = {};
  private readonly joints: { address: number; source: number; multiplier: number; offset: number }[];
  private readonly tool: number;
  private readonly toolPoints: ReadonlyMap<string, number>;
  private held: { readonly body: number; readonly pose: Pose } | null = null;
  private map: Pose | null = null;
  private q: readonly number[] | null = null;
  private toolAt: Pose | null = null;

  constructor(
    cell: Cell,
    private readonly compiled: Compiled,
  ) {
    this.tool = this.idOf("mjOBJ_BODY", TOOL_BODY);
    this.toolPoints = new Map(
      toolNames(cell).map((name, index) => [name, this.idOf("mjOBJ_BODY", toolId(index))]),
    );
    this.joints = cell.model.links.flatMap(({ joint }, link) =>
      joint ? [{ ...joint, address: this.idOf("mjOBJ_JOINT", jointId(link)) }] : [],
    );
  }

  geom(id: string): number {
    return this.idOf("mjOBJ_GEOM", id);
  }

  hold(id: string, pose: Pose): void {
    this.held = { body: this.idOf("mjOBJ_BODY", id), pose };
    this.q = null;
  }

  /** For a cell with a base: where the map's origin is in the arm's frame. */
  moveMap(pose: Pose): void {
    this.map = pose;
    this.q = null;
  }

  /** Negative for an overlap. */
  distanceM(q: readonly number[], a: number, b: number): number {
    const { mujoco, model, data, witness } = this.compiled;
    this.place(q);
    return mujoco.mj_geomDistance(model, data, a, b, FAR_M, witness);
  }

  toolPose(q: readonly number[]): Pose {
    this.place(q);
    if (this.toolAt) return this.toolAt;
    const { xpos, xquat } = this.compiled.data;
    const [p, r] = [3 * this.tool, 4 * this.tool];
    this.toolAt = {
      position: [xpos[p], xpos[p + 1], xpos[p + 2]],
      quaternion: [xquat[r], xquat[r + 1], xquat[r + 2], xquat[r + 3]],
    };
    return this.toolAt;
  }

  toolPoint(q: readonly number[], tool: string): Vec3 {
    this.place(q);
    const { xpos } = this.compiled.data;
    const at = 3 * (this.toolPoints.get(tool) ?? this.tool);
    return [xpos[at], xpos[at + 1], xpos[at + 2]];
  }

  private place(q: readonly number[]): void {
    const { compiled, held } = this;
    const isMine = compiled.placedBy === this.token && this.q !== null;
    if (isMine && q === this.q) return;
    const { mujoco, model, data } = compiled;
    if (held && !isMine) {
      const length = Math.hypot(...held.pose.quaternion);
      model.body_pos.set(held.pose.position.map(tame), 3 * held.body);
      model.body_quat.set(
        held.pose.quaternion.map((part) => tame(part / length)),
        4 * held.body,
      );
    }
    if (this.map && !isMine) {
      data.mocap_pos.set(this.map.position.map(tame));
      data.mocap_quat.set(this.map.quaternion.map(tame));
    }
    const { qpos } = data;
    for (const { address, source, multiplier, offset } of this.joints)
      qpos[address] = tame(multiplier * q[source] + offset);
    mujoco.mj_kinematics(model, data);
    compiled.placedBy = this.token;
    this.q = q;
    this.toolAt = null;
  }

  private idOf(kind: Kind, name: string): number {
    const { mujoco, model } = this.compiled;
    return mujoco.mj_name2id(model, mujoco.mjtObj[kind].value, name);
  }
}

/** The last few models are kept, since a campaign audits one cell many times. */
export async function sceneOf(cell: Cell): Promise<Scene> {
  const mujoco = await loadMujoco();
  try {
    const xml = mjcfOf(cell);
    const compiled = kept.get(xml) ?? compile(mujoco, xml);
    kept.delete(xml);
    kept.set(xml, compiled);
    if (kept.size > MAX_KEPT) kept.delete([...kept.keys()][0]);
    return new Scene(cell, compiled);
  } catch (error) {
    throw new InputError(
      `The model in cell "${cell.name}" cannot be rebuilt: ${damageOf(error).trim()}. Give a record as its run wrote it.`,
    );
  }
}
