import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import type { Evidence } from "../../../actors/bringup/evidence.ts";
import { messageOf } from "../../errors.ts";
import { MAX_EVIDENCE_BYTES, objectIn } from "./look.ts";

/** A longer reply is a page, not evidence, so the rest is not read. */
async function fieldsIn(response: IncomingMessage): Promise<Evidence | null> {
  const { statusCode = 0 } = response;
  if (statusCode < 200 || statusCode > 299) throw new Error(`its status is ${statusCode}`);
  const parts: Buffer[] = [];
  let length = 0;
  for await (const part of response) {
    length += part.length;
    if (length > MAX_EVIDENCE_BYTES) return null;
    parts.push(part);
  }
  return objectIn(Buffer.concat(parts));
}

/** One GET on a new connection. A redirect is not followed, since it could lead to another process. */
export async function askHttp(url: URL, signal: AbortSignal): Promise<Evidence> {
  const call = request(url, { signal, agent: false });
  try {
    const [response] = await once(call.on("error", () => undefined).end(), "response");
    return { endpoint: url.origin, ...(await fieldsIn(response)) };
  } catch (error) {
    throw new Error(`a good reply from ${url.origin}: ${messageOf(signal.aborted ? signal.reason : error)}`);
  } finally {
    call.destroy();
  }
}
