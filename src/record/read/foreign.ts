import { InputError } from "../../errors.ts";

/**
 * Checksums do not show that Reins wrote a record, and what interprets one trusts its cell and its packets. So
 * where that work fails, the record is refused. The failure stays as the `cause`, in case the fault is our own.
 */
export function refuseForeign(run: string, cause: unknown): never {
  if (cause instanceof InputError || (cause instanceof Error && "syscall" in cause)) throw cause;
  throw new InputError(
    `${run} holds a setting or a packet that is not as Reins writes it. Give the record as its run left it. If it is untouched, report this as a fault of Reins.`,
    { cause },
  );
}
