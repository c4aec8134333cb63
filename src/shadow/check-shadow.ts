import { InputError } from "../errors.ts";
import { asPolicy, type Policy, type PolicyFunction } from "../policy/policy.ts";

function lerobotAddress({ label = "" }: Policy): string | null {
  if (!label.startsWith("lerobot://")) return null;
  return label.toLowerCase().replace(/\/\/(127\.0\.0\.1|0\.0\.0\.0|\[::1\]):/, "//localhost:");
}

/** Refuses a candidate that could change what the approved policy answers. */
export function checkShadow(approved: Policy | PolicyFunction, shadow?: Policy | PolicyFunction): void {
  if (shadow === undefined) return;
  if (typeof shadow !== "function" && typeof shadow?.infer !== "function")
    throw new InputError("`shadow` is no policy. Pass a function, or an object with `infer`.");
  if (shadow === approved)
    throw new InputError(
      "`shadow` is the approved policy itself, so asking it could change what that answers. Make a second one.",
    );
  const address = lerobotAddress(asPolicy(shadow));
  if (address !== null && address === lerobotAddress(asPolicy(approved)))
    throw new InputError(
      `${address} serves the approved policy. A LeRobot server has one model and one queue, so start a second one for the shadow, on another port.`,
    );
}
