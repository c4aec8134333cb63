import type { Finding, ReasonCode } from "../../../machines/reasons.ts";
import type { Holder, Lease, Mode, SignalOf } from "../../../machines/signals.ts";

export const findingOf = (code: ReasonCode): Finding => ({ code, message: `A sample of ${code}.` });

export const leaseOf = (holder: Holder, mode: Mode = "position"): Lease => ({
  id: "arm-1",
  epoch: 1,
  holder,
  mode,
  resource: "arm",
});

export const grantTo = (holder: Holder, mode?: Mode): SignalOf<"lease.granted"> => ({
  type: "lease.granted",
  lease: leaseOf(holder, mode),
});

/** Events that carry nothing but their type. */
export const bare = <const Types extends readonly string[]>(...types: Types): { type: Types[number] }[] =>
  types.map((type) => ({ type }));
