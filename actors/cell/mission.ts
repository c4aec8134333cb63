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
});

export const missionSchema = z.strictObject({
  stations: z.record(name, stationSchema),
  basin: basinSchema,
  navigation: navigationSchema.prefault({}),
});
export type MissionSettings = z.output<typeof missionSchema>;
