import { z } from "zod";
import { name, positive } from "./values.ts";

export const MAX_IMAGE_SIDE = 4096;
const side = z.int().min(1).max(MAX_IMAGE_SIDE);

const cameraSchema = z.strictObject({
  key: z.string().optional().describe("The policy's name for this image. By default the camera's."),
  maxAgeMs: positive.default(1000).describe("With no new frame for this long, the robot holds."),
  size: z.tuple([side, side]).optional().describe("The width and height that the policy wants."),
  pad: z.boolean().default(true).describe("Keep the shape and add black bars, instead of stretching."),
  rotateDeg: z.literal([0, 90, 180, 270]).default(0).describe("Clockwise, before resizing."),
  channels: z.enum(["rgb", "bgr"]).default("rgb").describe("The order that the policy wants."),
  layout: z.enum(["hwc", "chw"]).default("hwc"),
  noiseless: z.boolean().default(false).describe("For a renderer: the same pixels may be a new picture."),
  calibration: z.string().default("").describe("A label that is recorded with each observation."),
});
export type CameraSettings = z.output<typeof cameraSchema>;

export const camerasSchema = z.record(name, cameraSchema);
