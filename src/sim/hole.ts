import type { Vec3 } from "../../actors/geometry/model.ts";
import type { Random } from "../../actors/random.ts";
import { vectorAt } from "../model/fields.ts";
import type { Physics } from "./physics.ts";
import { scatter } from "./scatter.ts";
import type { Truth } from "./simulator.ts";

const MAX_SHORTFALL_M = 0.0005;
const MAX_PENETRATION_M = 0.0005;

/** An upright square hole with a 45° chamfer. It judges from poses, and does not trust the contact solver. */
export class Hole {
  private readonly part: number;
  private readonly partHalfM: Vec3;
  /** The middle of the mouth. Points below are relative to it. */
  private readonly mouthM: Vec3;
  private readonly blockHalfM: Vec3;
  private readonly halfWidthM: number;
  private readonly depthM: number;
  private readonly chamferM: number;
  private readonly point = new Float64Array(3);
  private maxPenetrationM = 0;

  constructor(
    private readonly physics: Physics,
    names: { readonly fixture: string; readonly part: string },
    errorM: number,
    random: Random,
  ) {
    const { model, data } = physics;
    const mocap: number = model.body_mocapid[physics.idOf("body", names.fixture)];
    if (mocap < 0) throw new Error(`The fixture "${names.fixture}" needs mocap="true" in the scene.`);
    scatter(data.mocap_pos, 3 * mocap, errorM, random);
    physics.forward();
    const [block, bore] = [physics.idOf("site", "block"), physics.idOf("site", "bore")];
    const [x, y, z] = vectorAt(data.site_xpos, bore);
    const [halfWidthM, , halfDepthM] = vectorAt(model.site_size, bore);
    this.blockHalfM = vectorAt(model.site_size, block);
    this.mouthM = [x, y, vectorAt(data.site_xpos, block)[2] + this.blockHalfM[2]];
    this.halfWidthM = halfWidthM;
    this.depthM = this.mouthM[2] - z + halfDepthM;
    this.chamferM = this.depthM - 2 * halfDepthM;
    this.part = physics.idOf("body", names.part);
    this.partHalfM = vectorAt(model.geom_size, model.body_geomadr[this.part]);
  }

  /** Looks at each long edge of the part: at its tip, and where it passes the foot of the chamfer. */
  watch(): void {
    const { point, partHalfM } = this;
    const tipM = -partHalfM[2];
    this.locate(0, 0, tipM);
    const reachM = partHalfM[0] + partHalfM[1];
    if (point[2] > reachM || Math.abs(point[1]) > this.blockHalfM[1] + reachM) return;
    const upright = this.physics.views.bodyRotations[9 * this.part + 8];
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

  truth(): Truth {
    const { point, maxPenetrationM } = this;
    this.locate(0, 0, -this.partHalfM[2]);
    const overHole = Math.max(Math.abs(point[0]), Math.abs(point[1])) < this.halfWidthM;
    const depthM = overHole ? Math.max(0, -point[2]) : 0;
    const inserted = depthM > this.depthM - MAX_SHORTFALL_M && maxPenetrationM < MAX_PENETRATION_M;
    return { depthM, maxPenetrationM, inserted };
  }

  /** Leaves in `point` where a point of the part is. */
  private locate(xM: number, yM: number, zM: number): void {
    const { bodyPositions, bodyRotations: rotations } = this.physics.views;
    for (let axis = 0; axis < 3; axis++) {
      const row = 9 * this.part + 3 * axis;
      const turnedM = rotations[row] * xM + rotations[row + 1] * yM + rotations[row + 2] * zM;
      this.point[axis] = bodyPositions[3 * this.part + axis] + turnedM - this.mouthM[axis];
    }
  }

  /** A point's penetration is its shortest way out of the material. */
  private probe(xM: number, yM: number, zM: number): void {
    const { point, blockHalfM } = this;
    this.locate(xM, yM, zM);
    const acrossX = Math.abs(point[0]);
    const acrossY = Math.abs(point[1]);
    const downM = -point[2];
    const inWallM = Math.max(acrossX, acrossY) - this.halfWidthM;
    const inFloorM = downM - this.depthM;
    const toBoreM = Math.sqrt(Math.max(inWallM, 0) ** 2 + Math.max(inFloorM, 0) ** 2);
    const belowFootM = downM - this.chamferM;
    const toChamferM = belowFootM < inWallM ? (inWallM + belowFootM) * Math.SQRT1_2 : Infinity;
    const outM = Math.min(downM, blockHalfM[0] - acrossX, blockHalfM[1] - acrossY, toBoreM, toChamferM);
    if (outM > this.maxPenetrationM) this.maxPenetrationM = outM;
  }
}
