import { z } from "zod";
import { basinSchema, stationReach } from "./basin.ts";
import { name, positive, vec3 } from "./values.ts";

const stationSchema = z.strictObject({
  pose: vec3.describe("Where the base should stand: x, y and yaw in the map."),
  target: name.describe("The frame that the tool must see and reach from there."),
  ...stationReach,
});
export type Station = z.output<typeof stationSchema>;

const navigationSchema = z.strictObject({
  toleranceM: positive.default(0.15).describe("How near its goal navigation reports arrival."),
  toleranceRad: positive.default(0.25),
  speedMps: positive.default(0.18),
  realignToleranceM: positive.default(0.01).describe("The same, for a realignment."),
  realignToleranceRad: positive.default(0.02),
  timeoutS: positive.default(60).describe("For a drive whose card sets none."),
  proposalMs: positive.max(1000).default(200).describe("How long a navigator's velocity is followed."),
});

export const missionSchema = z.strictObject({
  stations: z.record(name, stationSchema),
  basin: basinSchema,
  navigation: navigationSchema.prefault({}),
  holdingMaxAgeMs: positive
    .default(500)
    .describe("With no reading of whether the part is held for this long, its state is unknown."),
});
export type MissionSettings = z.output<typeof missionSchema>;
