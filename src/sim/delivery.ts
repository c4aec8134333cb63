import type { Cell } from "../../actors/cell/cell.ts";
import type { Pose, Vec3 } from "../../actors/geometry/model.ts";
import {
  composePoses,
  IDENTITY_POSE,
  invertPose,
  quaternionFromRotation,
} from "../../actors/geometry/pose.ts";
import { vectorAt } from "../model/fields.ts";
import { mocapOf, placeMocap } from "./mocap.ts";
import { type Part, partOf, poseOfPart } from "./parts.ts";
import type { Physics } from "./physics.ts";
import type { DeliveryTruth } from "./simulator.ts";

/** Jaws that are this near to the part's faces pinch it. */
const PINCH_M = 0.001;
/** A part that slips out nearer to the region than this might still fall in. */
const OVER_REGION_M = 0.2;
/** A part may settle, or be brushed, by this much. */
const UNMOVED_M = 0.01;

type Names = NonNullable<Cell["simulation"]["delivery"]>;

export function distanceM(a: Vec3, b: Vec3): number {
  return Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);
}

function sitePose({ views }: Physics, site: number): Pose {
  const quaternion = quaternionFromRotation(views.siteRotations.subarray(9 * site));
  return { position: vectorAt(views.sitePositions, site), quaternion };
}

function jawOf(physics: Physics, { robot }: Cell): { address: number; open: number } {
  const [name, joint] = Object.entries(robot.joints).find(([, { gripper }]) => gripper) ?? [];
  if (!name || !joint?.gripper) throw new Error("simulation.delivery needs a gripper among robot.joints.");
  return { address: physics.model.jnt_qposadr[physics.idOf("joint", name)], open: joint.gripper.open };
}

/** What really happens to the part to deliver, and the faults that befall it. The jaw's joint is half the gap. */
export class Delivery {
  readonly part: Part;
  readonly body: number;
  readonly region: Pose;
  lookAlike: { readonly body: number; readonly pose: Pose } | null = null;
  private readonly mapInRegion: Pose;
  private readonly regionHalfM: Vec3;
  private readonly partHalfM: Vec3;
  private readonly tool: number;
  private readonly jaw: { readonly address: number; readonly open: number };
  private fault: "sticky" | "bouncy" | "slipping" | null = null;
  private beganAtM: Vec3;
  private wasPinched = false;
  /** Where a stuck part sits, in the tool's frame. */
  private stuckAt: Pose | null = null;

  /** `physics` must be up to date with its positions. */
  constructor(
    private readonly physics: Physics,
    cell: Cell,
    private readonly names: Names,
  ) {
    const { model } = physics;
    const region = physics.idOf("site", names.region);
    this.part = partOf(physics, names.part);
    this.beganAtM = this.pose.position;
    this.body = physics.idOf("body", names.part);
    this.partHalfM = vectorAt(model.geom_size, model.body_geomadr[this.body]);
    this.region = sitePose(physics, region);
    this.mapInRegion = invertPose(this.region);
    this.regionHalfM = vectorAt(model.site_size, region);
    this.tool = physics.idOf("site", cell.robot.tool);
    this.jaw = jawOf(physics, cell);
    if (names.lookAlike) mocapOf(physics, names.lookAlike);
  }

  get pose(): Pose {
    return poseOfPart(this.physics, this.part);
  }

  get toolAtM(): Vec3 {
    return vectorAt(this.physics.views.sitePositions, this.tool);
  }

  get isJawOpen(): boolean {
    return this.physics.views.qpos[this.jaw.address] > this.jaw.open - 2 * PINCH_M;
  }

  get isPinched(): boolean {
    const isClosed = this.physics.views.qpos[this.jaw.address] < this.partHalfM[0] + PINCH_M;
    return isClosed && distanceM(this.pose.position, this.toolAtM) < this.partHalfM[2];
  }

  inRegion(pose: Pose): boolean {
    const { position } = composePoses(this.mapInRegion, pose);
    return position.every((alongM, axis) => Math.abs(alongM) <= this.regionHalfM[axis]);
  }

  truth(): DeliveryTruth {
    const { pose } = this;
    const outside = distanceM(pose.position, this.beganAtM) < UNMOVED_M ? "where it began" : "elsewhere";
    const lying = this.inRegion(pose) ? "in the region" : outside;
    const part = this.isPinched || this.stuckAt ? "in the gripper" : lying;
    return { delivered: part === "in the region", part, atM: pose.position };
  }

  stick(): void {
    this.fault = "sticky";
  }

  drop(): void {
    const isCarried = this.isPinched && distanceM(this.pose.position, this.region.position) > OVER_REGION_M;
    this.fault = isCarried ? "slipping" : "bouncy";
    this.stuckAt = null;
  }

  addLookAlike(): void {
    const { physics, names, regionHalfM, partHalfM } = this;
    if (!names.lookAlike) return;
    const pose = this.onFloorAt(regionHalfM[0] - 1.1 * partHalfM[0], regionHalfM[1] - 1.1 * partHalfM[1]);
    placeMocap(physics, mocapOf(physics, names.lookAlike), pose);
    this.lookAlike = { body: physics.idOf("body", names.lookAlike), pose };
  }

  forget(): void {
    this.beganAtM = this.pose.position;
    this.stuckAt = null;
    this.wasPinched = false;
  }

  /** Plays the faults. Call after each tick. */
  watch(): void {
    if (!this.fault) return;
    const { isPinched } = this;
    const isLetGo = this.wasPinched && !isPinched;
    this.wasPinched = isPinched;
    if (this.fault === "sticky") this.cling(isLetGo);
    else if (this.fault === "slipping") this.slipOut();
    else if (isLetGo && this.inRegion(this.pose)) this.put(this.onFloorAt(2 * this.regionHalfM[0], 0));
  }

  private cling(isLetGo: boolean): void {
    if (!isLetGo && !this.stuckAt) return;
    const tool = sitePose(this.physics, this.tool);
    this.stuckAt ??= composePoses(invertPose(tool), this.pose);
    this.put(composePoses(tool, this.stuckAt));
  }

  /** Out of the side of the jaws, from where it falls. */
  private slipOut(): void {
    const tool = sitePose(this.physics, this.tool);
    const { position } = composePoses(tool, {
      ...IDENTITY_POSE,
      position: [3 * this.partHalfM[0], 0, this.partHalfM[2]],
    });
    this.put({ ...this.pose, position });
    this.fault = null;
  }

  /** Standing at the level of the region's floor, this far from its middle. */
  private onFloorAt(xM: number, yM: number): Pose {
    const position = [xM, yM, this.partHalfM[2] - this.regionHalfM[2]] as const;
    return composePoses(this.region, { ...IDENTITY_POSE, position });
  }

  private put({ position, quaternion }: Pose): void {
    const { qpos, qvel } = this.physics.views;
    qpos.set([...position, ...quaternion], this.part.positionAddress);
    qvel.fill(0, this.part.velocityAddress, this.part.velocityAddress + 6);
  }
}
