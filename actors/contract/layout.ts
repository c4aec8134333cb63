import { type ActionContract, type Scaling, STIFFNESS_AXES, WRENCH_AXES } from "../cell/actions.ts";
import type { Cell } from "../cell/cell.ts";
import { jointsBetween } from "../geometry/clearance/chain.ts";
import { Kinematics } from "../geometry/kinematics.ts";
import type { Pose, RobotModel } from "../geometry/model.ts";
import { Channel, layered, type Quantity } from "./channel.ts";
import { type DEMANDS, demandNamed, IGNORED, jointNamed, namesOf, TOOL, WRENCH } from "./names.ts";
import { ROTATIONS, type RotationForm } from "./rotation.ts";

export type Body = Pick<Cell, "robot" | "model">;

/** A number of an action that drives one joint. */
export interface JointSlot {
  readonly column: number;
  readonly joint: number;
  readonly isGripper: boolean;
  readonly channel: Channel;
}

/** The numbers of an action that pose one tool frame: its position, then its rotation. */
export interface PoseSlot {
  readonly name: string;
  readonly column: number;
  readonly channels: readonly Channel[];
  readonly tool: ToolFrame;
}

/** A number of an action that is one axis of a wrench or a stiffness. */
export interface DemandSlot {
  readonly column: number;
  /** Its place in a demand. */
  readonly axis: number;
  readonly channel: Channel;
}

const DEMAND_AXES: readonly string[] = [...WRENCH_AXES, ...STIFFNESS_AXES];

export const POSITION_AXES = ["x", "y", "z"];

/** A frame of the model, with the arm that carries it. */
export class ToolFrame {
  readonly model: RobotModel;
  readonly joints: readonly number[];
  /** Its pose with the robot at home. */
  readonly home: Pose;
  private readonly kinematics: Kinematics;

  constructor({ robot, model }: Body, name: string) {
    const settings = Object.values(robot.joints);
    this.model = { ...model, tool: name === TOOL ? model.tool : name };
    const chain = jointsBetween(model, model.frames[this.model.tool].link, -1);
    this.joints = [...new Set(chain.map(({ joint }) => joint.source))].filter(
      (joint) => !settings[joint].gripper,
    );
    this.kinematics = new Kinematics(this.model);
    this.home = this.poseAt(robot.home);
  }

  poseAt(q: ArrayLike<number>): Pose {
    this.kinematics.update(q);
    return this.kinematics.toolPose();
  }
}

/** A contract laid over a robot: what each column of an action drives, and through which conversion. */
export class Layout {
  readonly joints: JointSlot[] = [];
  readonly poses: PoseSlot[] = [];
  readonly demands: DemandSlot[] = [];
  /** A name for each column, padding aside. */
  readonly columns: string[] = [];
  readonly width: number;
  /** How much of its way to a target the robot makes in one action's time, by the cell's lag. */
  readonly followedShare: number;
  /** Whether actions are played one by one: in lockstep, or if any target is known only when it is due. */
  readonly isLive: boolean;

  constructor(
    readonly body: Body,
    readonly contract: ActionContract,
  ) {
    for (const name of namesOf(body.robot, contract)) {
      const demand = demandNamed(contract, name);
      if (demand) this.addDemand(demand);
      else this.add(name);
    }
    this.width = contract.width ?? this.columns.length;
    this.isLive =
      body.robot.lockstep === true ||
      contract.anchor === "measured" ||
      this.joints.some(({ channel }) => channel.anchor === "measured");
    this.followedShare = 1 - Math.exp(-1000 / contract.rateHz / body.robot.lagMs);
  }

  /** Also for a joint that no action drives, since it may still be observed. */
  jointSlot(name: string, column = -1): JointSlot | undefined {
    const { robot, model } = this.body;
    const jointName = jointNamed(robot, this.contract, name);
    if (jointName === undefined) return undefined;
    const joint = Object.keys(robot.joints).indexOf(jointName);
    const driven = this.joints.find((slot) => slot.joint === joint);
    if (driven && column < 0) return driven;
    const { gripper, lower, upper } = robot.joints[jointName];
    const modelled = model.joints[joint];
    const ends = gripper
      ? ([gripper.closed, gripper.open] as const)
      : ([lower ?? modelled.lower ?? 0, upper ?? modelled.upper ?? 0] as const);
    const { unit, range, dimensions, rateHz, space } = this.contract;
    const shared = gripper || space === "cartesian" ? { unit, range } : this.contract;
    const scaling = layered(shared, gripper && this.contract.gripper, dimensions[name]);
    const channel = new Channel(name, modelled.kind === "hinge" ? "angle" : "length", scaling, rateHz, ends);
    return { column, joint, isGripper: gripper !== undefined, channel };
  }

  positionChannels(frame: string): Channel[] {
    return POSITION_AXES.map((axis) => this.axisChannel(frame, "position", axis, "length"));
  }

  rotationChannels(frame: string, form: RotationForm): Channel[] {
    const { axes, isAngles } = ROTATIONS[form];
    return axes.map((axis) => this.axisChannel(frame, "rotation", axis, isAngles ? "angle" : "ratio"));
  }

  /** Also for an axis that no action asks for, since it may still be observed. */
  demandChannel(demand: (typeof DEMANDS)[number], axis: string): Channel {
    const { dimensions, rateHz } = this.contract;
    const name = `${demand}.${axis}`;
    const quantity = demand !== WRENCH ? "ratio" : axis.startsWith("f") ? "force" : "torque";
    const group = quantity === "ratio" ? demand : quantity;
    return new Channel(name, quantity, layered(dimensions[group], dimensions[name]), rateHz);
  }

  private addDemand(demand: (typeof DEMANDS)[number]): void {
    for (const axis of this.contract[demand]?.axes ?? []) {
      const channel = this.demandChannel(demand, axis);
      this.demands.push({ column: this.columns.length, axis: DEMAND_AXES.indexOf(axis), channel });
      this.columns.push(channel.name);
    }
  }

  private axisChannel(frame: string, group: string, axis: string, quantity: Quantity): Channel {
    const { dimensions, rateHz, space, unit } = this.contract;
    const name = `${frame}.${axis}`;
    const shared: Scaling = space === "cartesian" ? this.contract : { unit };
    const scaling = layered(shared, dimensions[group], dimensions[axis], dimensions[name]);
    return new Channel(name, quantity, quantity === "ratio" ? {} : scaling, rateHz);
  }

  private add(name: string): void {
    const column = this.columns.length;
    const slot = this.jointSlot(name, column);
    if (slot) this.joints.push(slot);
    if (slot || name === IGNORED) {
      this.columns.push(name);
      return;
    }
    const channels = [...this.positionChannels(name), ...this.rotationChannels(name, this.contract.rotation)];
    this.poses.push({ name, column, channels, tool: new ToolFrame(this.body, name) });
    this.columns.push(...channels.map((channel) => channel.name));
  }
}

const layouts = new WeakMap<ActionContract, Layout>();

/** For a contract of a checked cell. */
export function layoutOf(body: Body, contract: ActionContract): Layout {
  const known = layouts.get(contract);
  const layout = known?.body === body ? known : new Layout(body, contract);
  layouts.set(contract, layout);
  return layout;
}
