import { MAX_IMAGE_SIDE } from "../../actors/cell/cameras.ts";
import { InputError, messageOf } from "../errors.ts";

/** A picture as a camera gives it: rows from the top, three bytes a pixel. */
export interface Frame {
  readonly data: Uint8Array;
  readonly width: number;
  readonly height: number;
  /** Default `rgb`. */
  readonly channels?: "rgb" | "bgr";
  /** When it was taken, on the host's `performance.now()`. */
  readonly atMs: number;
}

/** Decodes an image file into a frame, as if it had just been taken. */
export async function readFrame(file: string): Promise<Frame> {
  const { default: sharp } = await import("sharp");
  try {
    const image = sharp(file, { limitInputPixels: MAX_IMAGE_SIDE ** 2, autoOrient: true });
    const { data, info } = await image
      .removeAlpha()
      .toColourspace("srgb")
      .raw()
      .toBuffer({ resolveWithObject: true });
    return { data, width: info.width, height: info.height, atMs: performance.now() };
  } catch (error) {
    throw new InputError(
      `${file}: it cannot be read as an image (${messageOf(error)}). Give a PNG or a JPEG of at most ${MAX_IMAGE_SIDE} by ${MAX_IMAGE_SIDE} pixels.`,
    );
  }
}
