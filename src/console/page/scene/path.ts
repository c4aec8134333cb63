import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import type { Vec3 } from "../../../../actors/geometry/model.ts";
import { themeValue } from "../canvas.ts";
import type { Stroke } from "../stroke.tsx";

/** A path of the tool. It is drawn over everything, since it mostly runs inside the gripper. */
export class Path {
  readonly line: LineSegments2;
  private readonly stroke: Stroke;

  constructor(stroke: Stroke, layer: number) {
    const [dashSize = 1, gapSize = 0] = stroke.dashPx;
    const look = { linewidth: stroke.widthPx, dashed: gapSize > 0, dashSize, gapSize };
    this.stroke = stroke;
    this.line = new LineSegments2(
      undefined,
      new LineMaterial({ ...look, depthTest: false, transparent: true }),
    );
    this.line.renderOrder = layer;
  }

  set(lines: readonly (readonly Vec3[])[]): void {
    const ends = lines.flatMap((points) => points.slice(1).flatMap((point, i) => [...points[i], ...point]));
    this.line.visible = ends.length > 0;
    if (!this.line.visible) return;
    this.line.geometry.dispose();
    this.line.geometry = new LineSegmentsGeometry().setPositions(ends);
    this.line.computeLineDistances();
  }

  /** Keeps the dashes the same length on screen at any zoom. */
  scaleDashes(pxPerM: number): void {
    this.line.material.dashScale = pxPerM;
  }

  followTheme(): void {
    this.line.material.color.set(themeValue(this.stroke.colour));
  }
}
