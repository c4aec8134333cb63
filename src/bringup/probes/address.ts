import type { NodeSettings } from "../../../actors/cell/bringup.ts";
import { isLoopback, tokensIn } from "../../wires/address.ts";

const SCHEMES = {
  http: ["http:"],
  policy: ["ws:", "wss:", "lerobot:", "groot:", "openvla:"],
  executor: ["bridge:"],
} as const satisfies Record<string, string[]>;
export type ServerKind = keyof typeof SCHEMES;

/** `URL` leaves these out, even where they were written. */
const IMPLIED_PORTS: Readonly<Record<string, number>> = { "http:": 80, "ws:": 80, "wss:": 443 };

export interface Place {
  readonly url: URL;
  readonly host: string;
  readonly port: number;
  readonly isLocal: boolean;
}

/** Where a probe goes, or what is wrong with its address. The text is never repeated, since it may hold a secret. */
export function placeOf(kind: ServerKind, text: string): Place | string {
  const schemes: readonly string[] = SCHEMES[kind];
  const url = URL.parse(text);
  const port = Number(url?.port || IMPLIED_PORTS[url?.protocol ?? ""]);
  if (!url?.hostname || !schemes.includes(url.protocol) || !port)
    return `this is not of the form SCHEME://HOST:PORT. Write one like ${schemes.map((scheme) => `${scheme}//127.0.0.1:8000`).join(" or ")}.`;
  if (url.username || url.password || (kind === "policy" && tokensIn(url).length > 0))
    return "it holds a login or a token, which would go into the manifest. Take it out.";
  const host = url.hostname.replace(/^\[|\]$/g, "");
  return { url, host, port, isLocal: isLoopback(host) };
}

/** The ports of this machine that a node listens on: those that it lists, and that of its probe. */
export function portsOf({ ports, probe }: NodeSettings): number[] {
  const probed = (Object.keys(SCHEMES) as ServerKind[]).flatMap((kind) => {
    const place = placeOf(kind, probe?.[kind] ?? "");
    return typeof place !== "string" && place.isLocal && !probe?.anyOwner ? [place.port] : [];
  });
  return [...new Set([...ports, ...probed])];
}
