import { InputError } from "../../errors.ts";

/** Node's codes for a part of the installation that does not load. */
const NOT_LOADED = /MODULE_NOT_FOUND$|^ERR_DLOPEN/;

function isOfTheMachine(error: unknown): boolean {
  const { syscall, code = "" }: NodeJS.ErrnoException = Object(error);
  return syscall !== undefined || NOT_LOADED.test(code);
}

/**
 * Checksums do not show that Reins wrote a record, and what interprets one trusts its cell and its packets. So
 * where that work fails, the record is refused. The failure stays as the `cause`, in case the fault is our own.
 */
export function refuseForeign(run: string, cause: unknown): never {
  if (cause instanceof InputError || isOfTheMachine(cause)) throw cause;
  throw new InputError(
    `${run} holds a setting or a packet that is not as Reins writes it. Give the record as its run left it. If it is untouched, report this as a fault of Reins, with what the command prints under NODE_DEBUG=reins.`,
    { cause },
  );
}
