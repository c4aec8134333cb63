import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { type Door, refusalOf } from "../../listening.ts";
import { Refused } from "./refused.ts";

export const doorAt = (port: number): Door => ({
  host: "127.0.0.1",
  port,
  tokenVariable: "",
  servesPages: true,
});

/** A page's images, scripts and frames are fetched with no Origin. Another port counts as `same-site`. */
function isFromElsewhere(headers: IncomingHttpHeaders): boolean {
  return !["same-origin", "none", undefined].includes(headers["sec-fetch-site"]);
}

/** Returns what the request asks for, or throws its refusal. */
export function admit({ method, headers, url = "" }: IncomingMessage, door: Door): URL {
  const refusal = refusalOf(headers, door);
  if (refusal) throw new Refused(...refusal);
  if (method !== "GET" && method !== "HEAD")
    throw new Refused(405, "The console only reads. Use GET or HEAD.");
  if (!url.startsWith("/")) throw new Refused(400, "Ask for a path that begins with a slash.");
  const asked = new URL(`http://console${url}`);
  const isLinkToPage = asked.pathname === "/" && headers["sec-fetch-dest"] === "document";
  if (isFromElsewhere(headers) && !isLinkToPage) throw new Refused(403, "Other web pages are not served.");
  return asked;
}
