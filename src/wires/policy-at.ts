import type { Cell } from "../../actors/cell/cell.ts";
import { InputError, messageOf } from "../errors.ts";
import { type Policy, PolicyLost } from "../policy/policy.ts";
import { type Address, addressOf, type Peer } from "./address.ts";
import { lerobotSettings } from "./lerobot/settings.ts";
import { BRIDGE_ADVICE, FRAMES_ADVICE, type OpenWire, type Wire } from "./wire.ts";

interface Scheme extends Peer {
  /** Only the wire in use is loaded. */
  load(): Promise<{ open: OpenWire }>;
}

const openpi = { keyVariable: "OPENPI_API_KEY", http: true, load: () => import("./openpi.ts") };

const SCHEMES: Readonly<Record<string, Scheme>> = {
  "ws:": { ...openpi, defaultPort: 80 },
  "wss:": { ...openpi, defaultPort: 443 },
  "lerobot:": { defaultPort: 8080, load: () => import("./lerobot/lerobot.ts") },
  "groot:": { defaultPort: 5555, keyVariable: "GR00T_API_TOKEN", load: () => import("./groot/groot.ts") },
  "openvla:": { defaultPort: 8000, http: true, load: () => import("./openvla.ts") },
};

const MAX_MESSAGE = 500;

/** The text is never repeated, since a mistyped URL may still hold a password. */
function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url?.hostname && url.port !== "0" && Object.hasOwn(SCHEMES, url.protocol)) return url;
  if (url?.protocol === "bridge:") throw new InputError(`The policy's URL is a bridge's. ${BRIDGE_ADVICE}.`);
  const unknown = url?.hostname && !Object.hasOwn(SCHEMES, url.protocol);
  throw new InputError(
    `The policy's URL ${unknown ? `has the unknown scheme ${url.protocol}//` : "is not of the form scheme://host:port"}. Give ws:// or wss:// for openpi, or lerobot://, groot:// or openvla://, such as ws://localhost:8000.`,
  );
}

/** A server's words, fit for a record and a terminal. */
function tame(text: string, secrets: readonly string[]): string {
  const hidden = secrets.reduce((rest, secret) => rest.replaceAll(secret, "***"), text);
  const cut = hidden.length > MAX_MESSAGE ? `${hidden.slice(0, MAX_MESSAGE)}…` : hidden;
  return cut.replace(/[\p{Cc}\p{Cf}]+/gu, " ");
}

function tameFields<Value>(value: Value, address: Address): Value {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  // A checkpoint's name must stay as it is, and a very short secret would match inside it by chance.
  const secrets = address.secrets.filter(({ length }) => length >= 6);
  const fields = Object.entries(value).map(([key, field]) => [
    key,
    typeof field === "string" ? tame(field, secrets) : field,
  ]);
  return Object.fromEntries(fields);
}

function explain(error: unknown, address: Address, cell: Cell): Error {
  const cause = tame(messageOf(error), address.secrets);
  const wantsImages = Object.keys(cell.cameras).length === 0 && /image|video|camera|pixel|rgb/i.test(cause);
  const message = `${address.label}: ${cause}${wantsImages ? `. ${FRAMES_ADVICE}` : ""}`;
  return error instanceof PolicyLost ? new PolicyLost(message) : new Error(message);
}

/** The policy behind a server's URL. Nothing is opened until a runtime connects to it. */
export function policyAt(url: string, cell: Cell): Policy {
  if (typeof cell?.hash !== "string") throw new InputError("`cell` is no cell. Pass `await loadCell(file)`.");
  const parsed = parseUrl(url);
  const scheme = SCHEMES[parsed.protocol];
  const address = addressOf(parsed, scheme, cell);
  const loadTimeoutMs = parsed.protocol === "lerobot:" ? lerobotSettings(address, cell).loadTimeoutMs : 0;
  let opened: Promise<Wire> | undefined;
  const call = async <Value>(signal: AbortSignal, job: (wire: Wire) => Value): Promise<Awaited<Value>> => {
    try {
      opened ??= scheme.load().then(({ open }) => open(address, cell));
      const wire = await opened;
      signal.throwIfAborted();
      return tameFields(await job(wire), address);
    } catch (error) {
      throw explain(error, address, cell);
    }
  };
  return {
    label: address.label,
    loadTimeoutMs,
    connect: (signal) => call(signal, (wire) => wire.connect(signal)),
    infer: (observation, signal) =>
      call(signal, (wire) =>
        observation.wants === "poses" && !wire.offersPoses ? [] : wire.infer(observation, signal),
      ),
    reset: (signal) => call(signal, (wire) => wire.reset?.(signal)),
    close: async () => (await opened)?.close(),
  };
}
