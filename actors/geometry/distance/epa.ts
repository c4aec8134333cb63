import { copy, cross, dot, length, scale, subtract, vector } from "../vector.ts";
import type { Gap } from "./gap.ts";

const MAX_CORNERS = 64;
const MAX_FACES = 2 * MAX_CORNERS;
const FLAT_M = 1e-10;

class Face {
  readonly corners = new Int32Array(3);
  readonly inward = vector();
  /** How far inside this face the origin lies. */
  depthM = 0;
}

/** The depth of an overlap, from a polytope that expands inside the cores' Minkowski difference. */
export class Epa {
  private readonly corners = Array.from({ length: MAX_CORNERS }, vector);
  private readonly faces = Array.from({ length: MAX_FACES }, () => new Face());
  private faceCount = 0;
  /** The rim of the faces just removed, each edge as `from × MAX_CORNERS + to`. */
  private readonly rim = new Int32Array(3 * MAX_FACES);
  private rimCount = 0;
  private readonly direction = vector();
  private readonly edge = vector();
  private readonly spare = vector();

  search(gap: Gap): void {
    if (!this.seed(gap)) return;
    for (let corner = 4; corner < MAX_CORNERS; corner++) {
      const face = this.shallowest();
      if (face.depthM >= 0) gap.atMostM = Math.min(gap.atMostM, -face.depthM - gap.paddingM);
      if (gap.settled) return;
      gap.probe(face.inward, this.corners[corner]);
      if (gap.settled || !this.expandTo(corner)) return;
    }
  }

  /** Builds a first tetrahedron. A flat difference has none, and the probes have then found its depth of zero. */
  private seed(gap: Gap): boolean {
    const { corners, direction, edge, spare } = this;
    copy(gap.normal, direction);
    gap.probe(direction, corners[0]);
    if (!this.probeBothWays(gap, 1)) return false;
    subtract(corners[1], corners[0], edge);
    spare.fill(0);
    spare[Math.abs(edge[0]) < Math.abs(edge[1]) ? 0 : 1] = 1;
    cross(edge, spare, direction);
    if (!this.probeBothWays(gap, 2)) return false;
    this.faceCount = 0;
    if (!this.addFace(0, 1, 2) || !this.addFace(0, 2, 1)) return false;
    copy(this.faces[0].inward, direction);
    return this.probeBothWays(gap, 3) && this.expandTo(3);
  }

  /** Sets a corner to the extreme along `direction`, or against it, that lies farther from the first corner. */
  private probeBothWays(gap: Gap, corner: number): boolean {
    const { corners, direction, spare } = this;
    scale(direction, 1 / length(direction), direction);
    gap.probe(direction, corners[corner]);
    const aheadM = dot(direction, corners[0]) - dot(direction, corners[corner]);
    scale(direction, -1, direction);
    gap.probe(direction, spare);
    const behindM = dot(direction, corners[0]) - dot(direction, spare);
    if (behindM > aheadM) copy(spare, corners[corner]);
    return Math.max(aheadM, behindM) > FLAT_M;
  }

  private shallowest(): Face {
    let best = this.faces[0];
    for (let i = 1; i < this.faceCount; i++) if (this.faces[i].depthM < best.depthM) best = this.faces[i];
    return best;
  }

  /** Replaces the faces that a corner sees by a fan from it. False if rounding leaves no sound polytope. */
  private expandTo(corner: number): boolean {
    const { faces, rim } = this;
    this.rimCount = 0;
    for (let i = this.faceCount - 1; i >= 0; i--) {
      const face = faces[i];
      if (dot(face.inward, this.corners[corner]) + face.depthM > -FLAT_M) continue;
      for (let k = 0; k < 3; k++) this.toggleRim(face.corners[k], face.corners[(k + 1) % 3]);
      faces[i] = faces[--this.faceCount];
      faces[this.faceCount] = face;
    }
    for (let i = 0; i < this.rimCount; i++) {
      if (!this.addFace(Math.floor(rim[i] / MAX_CORNERS), rim[i] % MAX_CORNERS, corner)) return false;
    }
    return this.rimCount > 0;
  }

  /** An edge between two removed faces comes once in each direction, and cancels. */
  private toggleRim(from: number, to: number): void {
    for (let i = 0; i < this.rimCount; i++) {
      if (this.rim[i] !== to * MAX_CORNERS + from) continue;
      this.rim[i] = this.rim[--this.rimCount];
      return;
    }
    this.rim[this.rimCount++] = from * MAX_CORNERS + to;
  }

  private addFace(a: number, b: number, c: number): boolean {
    if (this.faceCount === MAX_FACES) return false;
    const { corners, edge, spare } = this;
    const face = this.faces[this.faceCount++];
    face.corners[0] = a;
    face.corners[1] = b;
    face.corners[2] = c;
    subtract(corners[b], corners[a], edge);
    subtract(corners[c], corners[a], spare);
    cross(edge, spare, face.inward);
    const area = length(face.inward);
    scale(face.inward, 1 / area, face.inward);
    face.depthM = -dot(face.inward, corners[a]);
    return area > FLAT_M * FLAT_M;
  }
}
