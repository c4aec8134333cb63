import { hash } from "node:crypto";
import { MAX_IMAGE_SIDE } from "../../actors/cell/cameras.ts";
import type { Cell } from "../../actors/cell/cell.ts";
import type { Input } from "../../actors/inputs.ts";
import type { RequestPacket } from "../../actors/packets.ts";
import { InputError } from "../errors.ts";
import type { Image } from "../policy/policy.ts";
import type { Frame } from "./frame.ts";
import { prepareImage } from "./prepare.ts";

/** A request names its frames, and a few newer ones may come before it does. */
const KEPT = 8;
/** A stamp further ahead than this is from another clock. */
const FUTURE_MS = 50;

interface Kept {
  readonly hash: string;
  readonly frame: Frame;
}

function isWhole({ data, width, height, atMs }: Frame): boolean {
  const sides = [width, height].every((side) => Number.isInteger(side) && side > 0 && side <= MAX_IMAGE_SIDE);
  return sides && Number.isFinite(atMs) && data instanceof Uint8Array && data.length === 3 * width * height;
}

/** Keeps the pixels on the host's thread, and tells the core only that there is a new picture. */
export class Cameras {
  private readonly kept: Map<string, Kept[]>;

  constructor(
    private readonly cell: Cell,
    private readonly tell: (input: Input) => void,
  ) {
    this.kept = new Map(Object.keys(cell.cameras).map((camera) => [camera, []]));
  }

  push(camera: string, frame: Frame): boolean {
    const kept = this.kept.get(camera);
    if (!kept) throw new InputError(`The cell has no camera "${camera}". Add it under \`cameras\`.`);
    if (!frame || !isWhole(frame) || frame.atMs <= (kept.at(-1)?.frame.atMs ?? -Infinity)) return false;
    const ageMs = performance.now() - frame.atMs;
    if (ageMs < -FUTURE_MS) {
      throw new InputError(
        `camera ${camera}: a frame is stamped in the future. Stamp it with performance.now().`,
      );
    }
    // A real sensor's noise changes every picture, so a repeat is a cached one, whatever its stamp says.
    const digest = hash("sha256", frame.data).slice(0, 32);
    const mayRepeat = this.cell.cameras[camera].noiseless || this.cell.robot.lockstep;
    if (!mayRepeat && kept.some((earlier) => earlier.hash === digest)) return false;
    // A copy, since drivers reuse their buffers. The oldest copy's memory serves again.
    const spare = kept.length === KEPT ? kept.shift()?.frame.data : undefined;
    const data = spare?.length === frame.data.length ? spare : new Uint8Array(frame.data.length);
    data.set(frame.data);
    kept.push({ hash: digest, frame: { ...frame, data } });
    this.tell({ type: "frame", camera, hash: digest, ageMs: Math.max(0, ageMs) });
    return true;
  }

  /** False once a burst of newer frames, after a stall, has pushed out one that the request names. */
  has({ frames }: Pick<RequestPacket, "frames">): boolean {
    return frames.every((named) => this.kept.get(named.camera)?.some((kept) => kept.hash === named.hash));
  }

  /** Takes the frames that a request names, now. The returned function makes the policy's images of them. */
  take({ frames }: Pick<RequestPacket, "frames">): () => Promise<Record<string, Image>> {
    const taken = frames.map(({ camera, hash: digest }) => {
      const frame = this.kept.get(camera)?.find((kept) => kept.hash === digest)?.frame;
      return { camera, frame: frame && { ...frame, data: frame.data.slice() } };
    });
    const prepare = async ({ camera, frame }: (typeof taken)[number]): Promise<[string, Image]> => {
      if (!frame) throw new Error(`the frame of camera ${camera} for this observation is gone`);
      const settings = this.cell.cameras[camera];
      return [settings.key ?? camera, await prepareImage(frame, settings)];
    };
    return async () => {
      const images: [string, Image][] = [];
      // One at a time, so that resizing never takes the control thread's core as well.
      for (const frame of taken) images.push(await prepare(frame));
      return Object.fromEntries(images);
    };
  }
}
