import { z } from "zod";

export const simulationSchema = z.strictObject({
  scene: z.string().optional().describe("An MJCF scene that includes the robot, relative to the cell file."),
});
