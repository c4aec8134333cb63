import type { MainModule } from "@mujoco/mujoco";

let instance: Promise<MainModule> | undefined;

/** This thread's MuJoCo, loaded on first use. */
export function loadMujoco(): Promise<MainModule> {
  const silent = (): void => {};
  instance ??= import("@mujoco/mujoco").then((module) => module.default({ print: silent, printErr: silent }));
  return instance;
}
