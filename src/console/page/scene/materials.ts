import {
  DoubleSide,
  LineBasicMaterial,
  LineDashedMaterial,
  MeshStandardMaterial,
  ShadowMaterial,
} from "three";
import { themeValue } from "../canvas.ts";

function matte(): MeshStandardMaterial {
  // Pushed back a little, so that an outline wins over its own faces.
  return new MeshStandardMaterial({ roughness: 0.6, polygonOffset: true, polygonOffsetFactor: 1 });
}

function sheer(opacity: number): MeshStandardMaterial {
  return new MeshStandardMaterial({ transparent: true, opacity, depthWrite: false, side: DoubleSide });
}

/** Each is named after the variable that colours it: `--scene-robot`, and so on. */
export class Materials {
  readonly robot = matte();
  readonly robotBand = matte();
  readonly obstacle = matte();
  readonly part = matte();
  readonly plane = sheer(0.18);
  readonly keepOut = sheer(0.14);
  readonly keepOutEdge = new LineBasicMaterial();
  readonly edge = new LineBasicMaterial({ transparent: true, opacity: 0.5 });
  readonly grid = new LineBasicMaterial({ transparent: true, opacity: 0.16, depthWrite: false });
  readonly workspace = new LineDashedMaterial({
    dashSize: 0.006,
    gapSize: 0.01,
    transparent: true,
    opacity: 0.6,
  });
  readonly shadow = new ShadowMaterial({ opacity: 0.16, depthWrite: false });

  followTheme(): void {
    for (const [name, material] of Object.entries(this)) material.color.set(themeValue(`scene-${name}`));
  }
}
