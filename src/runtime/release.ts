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
