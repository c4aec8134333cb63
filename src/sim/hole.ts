import type { Cell } from "../../actors/cell/cell.ts";
import type { Pose, Vec3 } from "../../actors/geometry/model.ts";
import { composePoses, quaternionFromRotationVector } from "../../actors/geometry/pose.ts";
import { carryBack, type Transform, transformOf } from "../../actors/geometry/transform.ts";
import { Random } from "../../actors/random.ts";
import { vectorAt } from "../model/fields.ts";
import { mocapOf, placeMocap } from "./mocap.ts";
import type { Physics } from "./physics.ts";
import { scatter } from "./scatter.ts";
import type { InsertionTruth } from "./simulator.ts";

const MAX_SHORTFALL_M = 0.0005;
const MAX_PENETRATION_M = 0.0005;
/** The least by which a blockage keeps the part from its seat. */
const THINNEST_BLOCKAGE_M = 0.002;
/** Where the hole is missing the plug stands this proud, so that a sliding part meets no seam. */
const PROUD_M = 0.0001;

type Settings = Cell["simulation"];
type Names = NonNullable<Settings["hole"]>;

/** Shifts, tilts and turns the fixture about its origin, and returns its pose. */
function misplace(physics: Physics, fixture: string, settings: Settings, random: Random): Pose {
  const mocap = mocapOf(physics, fixture);
  const { mocap_pos, mocap_quat } = physics.data;
  scatter(mocap_pos, 3 * mocap, settings.holeErrorM, random);
  const tilt = new Float64Array(2);
  scatter(tilt, 0, settings.holeErrorRad, random);
  const yawRad = random.uniform(-settings.holeErrorRad, settings.holeErrorRad);
  const [w, x, y, z] = mocap_quat.subarray(4 * mocap);
  const pose = composePoses(
    { position: vectorAt(mocap_pos, mocap), quaternion: [w, x, y, z] },
    { position: [0, 0, 0], quaternion: quaternionFromRotationVector([tilt[0], tilt[1], yawRad]) },
  );
  placeMocap(physics, mocap, pose);
  physics.forward();
  return pose;
}

/** A square hole with a 45° chamfer. It judges from poses, and does not trust the contact solver. */
export class Hole {
  private readonly part: number;
  private readonly partHalfM: Vec3;
  /** At the middle of the mouth, with z out of the hole. Points below are in this frame. */
  private readonly mouth: Transform;
  private readonly blockHalfM: Vec3;
  private readonly halfWidthM: number;
  private readonly depthM: number;
  private readonly chamferM: number;
  private readonly kind: InsertionTruth["hole"];
  /** How deep the hole really goes. */
  private readonly floorM: number;
  private readonly point = new Float64Array(3);
  private maxPenetrationM = 0;

  constructor(
    private readonly physics: Physics,
    names: Names,
    settings: Settings,
    seed: number,
  ) {
    const { model, data } = physics;
    const { quaternion } = misplace(physics, names.fixture, settings, new Random(seed, "hole"));
    const [block, bore] = [physics.idOf("site", "block"), physics.idOf("site", "bore")];
    const [halfWidthM, , halfDepthM] = vectorAt(model.site_size, bore);
    this.blockHalfM = vectorAt(model.site_size, block);
    const boreDownM =
      vectorAt(model.site_pos, block)[2] + this.blockHalfM[2] - vectorAt(model.site_pos, bore)[2];
    const atDepth = (depthM: number): Pose =>
      composePoses(
        { position: vectorAt(data.site_xpos, bore), quaternion },
        { position: [0, 0, boreDownM - depthM], quaternion: [1, 0, 0, 0] },
      );
    this.mouth = transformOf(atDepth(0));
    this.halfWidthM = halfWidthM;
    this.depthM = boreDownM + halfDepthM;
    this.chamferM = boreDownM - halfDepthM;
    this.part = physics.idOf("body", names.part);
    this.partHalfM = vectorAt(model.geom_size, model.body_geomadr[this.part]);
    [this.kind, this.floorM] = this.drawFloor(settings, new Random(seed, "plug"));
    if (names.plug && this.kind !== "open")
      placeMocap(physics, mocapOf(physics, names.plug), atDepth(this.floorM));
  }

  /** Looks at each long edge of the part: at its tip, and where it passes the foot of the chamfer. */
  watch(): void {
    const { point, partHalfM } = this;
    const tipM = -partHalfM[2];
    this.locate(0, 0, tipM);
    const reachM = partHalfM[0] + partHalfM[1];
    if (point[2] > reachM || Math.abs(point[1]) > this.blockHalfM[1] + reachM) return;
    const tipHeightM = point[2];
    this.locate(0, 0, tipM + 1);
    const upright = point[2] - tipHeightM;
    for (let corner = 0; corner < 4; corner++) {
      const xM = corner & 1 ? partHalfM[0] : -partHalfM[0];
      const yM = corner & 2 ? partHalfM[1] : -partHalfM[1];
      this.probe(xM, yM, tipM);
      const belowFootM = -this.chamferM - point[2];
      if (belowFootM > 0 && upright > 0) this.probe(xM, yM, Math.min(tipM + belowFootM / upright, -tipM));
    }
  }

  forget(): void {
    this.maxPenetrationM = 0;
  }

  truth(): InsertionTruth {
    const { point, maxPenetrationM, partHalfM } = this;
    this.locate(0, 0, -partHalfM[2]);
    const overHole = Math.max(Math.abs(point[0]), Math.abs(point[1])) < this.halfWidthM;
    // A part that leans in its hole meets the bottom with one corner.
    const cornersM = [0, 1, 2, 3].map((corner) => {
      this.locate((corner & 1 ? 1 : -1) * partHalfM[0], (corner & 2 ? 1 : -1) * partHalfM[1], -partHalfM[2]);
      return -point[2];
    });
    const depthM = overHole ? Math.max(0, ...cornersM) : 0;
    const inserted = depthM > this.depthM - MAX_SHORTFALL_M && maxPenetrationM < MAX_PENETRATION_M;
    return { depthM, maxPenetrationM, inserted, hole: this.kind };
  }

  private drawFloor(
    { holeMissingShare, holeBlockedShare }: Settings,
    random: Random,
  ): [InsertionTruth["hole"], number] {
    const draw = random.uniform();
    if (draw < holeMissingShare) return ["missing", -PROUD_M];
    if (draw >= holeMissingShare + holeBlockedShare) return ["open", this.depthM];
    // The square makes thin blockages common, since they are the hardest to tell from the seat.
    const spanM = Math.max(0, this.depthM - this.chamferM - THINNEST_BLOCKAGE_M);
    return ["blocked", this.depthM - THINNEST_BLOCKAGE_M - spanM * random.uniform() ** 2];
  }

  /** Leaves in `point` where a point of the part is. */
  private locate(xM: number, yM: number, zM: number): void {
    const { bodyPositions, bodyRotations: rotations } = this.physics.views;
    for (let axis = 0; axis < 3; axis++) {
      const row = 9 * this.part + 3 * axis;
      const turnedM = rotations[row] * xM + rotations[row + 1] * yM + rotations[row + 2] * zM;
      this.point[axis] = bodyPositions[3 * this.part + axis] + turnedM;
    }
    carryBack(this.mouth, this.point, this.point);
  }

  /** A point's penetration is its shortest way out of the material. */
  private probe(xM: number, yM: number, zM: number): void {
    const { point, blockHalfM } = this;
    this.locate(xM, yM, zM);
    const acrossX = Math.abs(point[0]);
    const acrossY = Math.abs(point[1]);
    const downM = -point[2];
    const inWallM = Math.max(acrossX, acrossY) - this.halfWidthM;
    const inFloorM = downM - this.floorM;
    const toBoreM = Math.sqrt(Math.max(inWallM, 0) ** 2 + Math.max(inFloorM, 0) ** 2);
    const belowFootM = downM - this.chamferM;
    const toSlopeM = belowFootM < inWallM ? (inWallM + belowFootM) * Math.SQRT1_2 : Infinity;
    const toChamferM = Math.max(toSlopeM, inFloorM);
    const outM = Math.min(downM, blockHalfM[0] - acrossX, blockHalfM[1] - acrossY, toBoreM, toChamferM);
    if (outM > this.maxPenetrationM) this.maxPenetrationM = outM;
  }
}
