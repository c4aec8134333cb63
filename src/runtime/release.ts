import type { Robot } from "../../actors/ports.ts";
import { within } from "../within.ts";
import type { OnError } from "./outlet.ts";

const CLOSE_TIMEOUT_MS = 5000;

/** Closes a host's robot or policy. One that throws or hangs is reported, and costs the run nothing. */
export async function release(closable: { close?(): unknown }, onError: OnError): Promise<void> {
  try {
    await within(closable.close?.(), new AbortController(), CLOSE_TIMEOUT_MS);
  } catch (error) {
    onError(error);
  }
}

export async function releaseRobot(robot: Robot, onError: OnError): Promise<void> {
  if (robot.base) await release(robot.base, onError);
  await release(robot, onError);
}
