import type { Finding } from "../machines/reasons.ts";
import type { Cell } from "./cell/cell.ts";
import type { InputOf } from "./inputs.ts";
import { brief } from "./numbers.ts";
import type { FrameNote } from "./packets.ts";

/** The newest picture of each of the cell's cameras, without its pixels. */
export class Frames {
  private readonly cameras: {
    camera: string;
    calibration: string;
    maxAgeMs: number;
    hash: string;
    atMs: number;
  }[];

  constructor(settings: Cell["cameras"]) {
    this.cameras = Object.entries(settings).map(([camera, { calibration, maxAgeMs }]) => ({
      camera,
      calibration,
      maxAgeMs,
      hash: "",
      atMs: 0,
    }));
  }

  get allSeen(): boolean {
    return this.cameras.every(({ hash }) => hash !== "");
  }

  add({ camera, hash, ageMs }: InputOf<"frame">, nowMs: number): void {
    const entry = this.cameras.find((known) => known.camera === camera);
    if (entry) Object.assign(entry, { hash, atMs: nowMs - ageMs });
  }

  notes(): FrameNote[] {
    const missing = "images are not recorded";
    return this.cameras.map(({ camera, hash, atMs, calibration }) => ({
      camera,
      hash,
      atMs,
      calibration,
      missing,
    }));
  }

  /** A camera that has never streamed ages from the first tick. */
  stalest(nowMs: number): Finding | null {
    for (const { camera: subject, hash, atMs, maxAgeMs: bound } of this.cameras) {
      const value = nowMs - atMs;
      if (value <= bound) continue;
      const what = hash ? "no new picture" : "no picture at all";
      const message = `camera ${subject}: ${what} for ${brief(value)} ms, the limit is ${bound} ms.`;
      return { code: "STALE_CAMERA", subject, value, bound, message };
    }
    return null;
  }
}
