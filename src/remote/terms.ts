import type { Cell } from "../../actors/cell/cell.ts";
import type { Resource } from "../../machines/signals.ts";
import { InputError } from "../errors.ts";
import type { Hello, Start } from "./messages.ts";

// What a run asks of an executor, whether an arm's or a base's.

const LEAST_LATE_MS = 20;
const NAMED = { arm: "an arm", base: "a base" } as const;

export function timingOf({ robot }: Cell): Pick<Start, "rateHz" | "leaseTtlMs" | "maxLateMs"> {
  const { rateHz, leaseTtlMs, maxLateMs = Math.max(1000 / rateHz, LEAST_LATE_MS) } = robot;
  return { rateHz, leaseTtlMs, maxLateMs };
}

export function checkKind(
  { device, resource, simulated, lockstep, virtualClock }: Hello,
  wanted: Resource,
): void {
  if (resource !== wanted) {
    const found = resource === "arm" ? NAMED.arm : `a ${resource}`;
    throw new InputError(`${device} is ${found}. Give the URL of ${NAMED[wanted]}.`);
  }
  if ((lockstep || virtualClock) && !simulated)
    throw new InputError(`${device} asks for lockstep, and only a simulator can wait. Mend its back end.`);
}

/** Where another cell is served, a misfit is mended there, and not in the run's cell. */
export function fitting<Fitted>({ cell: served, device }: Hello, { name }: Cell, fit: () => Fitted): Fitted {
  try {
    return fit();
  } catch (error) {
    if (!(error instanceof InputError) || !served || served === name) throw error;
    throw new InputError(
      `${device} is served from cell "${served}", which does not fit this run's "${name}". Serve the same cell.`,
    );
  }
}
