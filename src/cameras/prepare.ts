import type { CameraSettings } from "../../actors/cell/cameras.ts";
import type { Image } from "../policy/policy.ts";
import type { Frame } from "./frame.ts";

type Pixels = Pick<Frame, "data" | "width" | "height">;

async function reshape(
  { data, width, height }: Pixels,
  { size, pad, rotateDeg }: CameraSettings,
): Promise<Pixels> {
  const { default: sharp } = await import("sharp");
  const turned = sharp(data, { raw: { width, height, channels: 3 } }).rotate(rotateDeg);
  const sized = size ? turned.resize(...size, { fit: pad ? "contain" : "fill", kernel: "linear" }) : turned;
  const { data: pixels, info } = await sized.raw().toBuffer({ resolveWithObject: true });
  return { data: pixels, width: info.width, height: info.height };
}

/** A frame as the policy wants it. */
export async function prepareImage(frame: Frame, settings: CameraSettings): Promise<Image> {
  const resized = settings.size && (settings.size[0] !== frame.width || settings.size[1] !== frame.height);
  const { data, width, height } =
    resized || settings.rotateDeg !== 0 ? await reshape(frame, settings) : frame;
  const swaps = (frame.channels ?? "rgb") !== settings.channels;
  const planar = settings.layout === "chw";
  const shape = planar ? ([3, height, width] as const) : ([height, width, 3] as const);
  if (!swaps && !planar) return { data, shape };
  const count = width * height;
  const out = new Uint8Array(data.length);
  for (let channel = 0; channel < 3; channel++) {
    const from = swaps ? 2 - channel : channel;
    const [start, stride] = planar ? [channel * count, 1] : [channel, 3];
    for (let pixel = 0; pixel < count; pixel++) out[start + pixel * stride] = data[3 * pixel + from];
  }
  return { data: out, shape };
}
