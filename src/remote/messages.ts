import { z } from "zod";
import { MAX_IMAGE_SIDE } from "../../actors/cell/cameras.ts";
import { MODES, RESOURCES } from "../../machines/signals.ts";
import { MAX_DEPTH, MAX_VALUES } from "../wires/codecs/arrays.ts";
import { pack, unpackTextKeyed } from "../wires/codecs/msgpack.ts";

// The executor protocol's messages, as docs/executor-protocol.md gives them. A key that may be nil may be left out.

export const PROTOCOL_VERSION = 1;
export const SUBPROTOCOL = `reins.executor.${PROTOCOL_VERSION}`;
export const DEFAULT_PORT = 7447;
export const TOKEN_VARIABLE = "REINS_BRIDGE_TOKEN";
export const MAX_BYTES = { "/control": 2 ** 20, "/frames": 2 ** 26, "/states": 2 ** 20 } as const;

const orNil = <Schema extends z.ZodType>(schema: Schema) => schema.nullable().default(null);
const count = z.int().min(0);
const name = z.string().max(256);
const sentence = z.string().max(4096);
const bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array, "expected bytes");
const kind = z.enum(["position", "velocity", "torque"]);
const mode = z.enum(MODES);
/** A sensor's NaN is a bad reading, which is the runtime's to judge, and not a bad message. */
const measured = z.custom<readonly number[]>(
  (values) => Array.isArray(values) && values.every((value) => typeof value === "number"),
  "expected a list of numbers",
);
const commanded = z.custom<readonly number[]>(
  (values) => Array.isArray(values) && values.every(Number.isFinite),
  "expected a list of finite numbers",
);

const hello = z.object({
  type: z.literal("hello"),
  version: z.literal(PROTOCOL_VERSION),
  resource: name,
  device: sentence,
  identity: orNil(z.object({ id: sentence, calibration: sentence, driver: sentence })),
  robotEpoch: name,
  simulated: z.boolean(),
  lockstep: z.boolean(),
  joints: z.array(
    z.object({
      name,
      unit: z.enum(["rad", "deg", "m", "percent"]),
      lower: orNil(z.number()),
      upper: orNil(z.number()),
    }),
  ),
  commands: z.array(kind),
  hasWrench: z.boolean(),
  cameras: z.array(name),
  unchecked: z.array(sentence),
  epoch: count,
  holding: orNil(z.record(name, z.number())),
  virtualClock: z.boolean().optional(),
  basePort: z.int().min(1).max(65535).nullish(),
  navigates: z.boolean().optional(),
  cell: name.nullish(),
});

const start = z.object({
  type: z.literal("start"),
  joints: z.array(name).min(1),
  kind,
  rateHz: z.number().positive(),
  leaseTtlMs: z.number().positive(),
  maxLateMs: z.number().positive(),
  seed: orNil(z.int()),
  stillBelow: commanded.optional(),
  restMs: z.number().optional(),
});

const navigation = z.object({
  goal: count,
  status: z.enum(["active", "arrived", "failed", "cancelled"]),
  message: orNil(sentence),
  remainingM: orNil(z.number()),
  proposal: orNil(z.tuple([z.number(), z.number(), z.number()])),
  proposalAgeMs: orNil(z.number()),
});

const state = z.object({
  type: z.literal("state"),
  step: count,
  q: orNil(measured),
  ageMs: orNil(z.number()),
  wrench: orNil(measured),
  wrenchAgeMs: orNil(z.number()),
  trueWrench: orNil(measured),
  sightings: orNil(z.array(z.object({ part: name, pose: orNil(z.unknown()), ageMs: z.number() }))),
  inspection: z.looseObject({ ageMs: z.number() }).nullish(),
  pose: measured.nullish(),
  output: z.tuple([z.number(), z.number(), z.number()]).readonly().optional(),
  safeZero: z.boolean().optional(),
  navigation: navigation.nullish(),
  success: orNil(z.boolean()),
  ended: z.boolean().optional(),
  stop: z.boolean(),
  fault: orNil(sentence),
  notReady: sentence.nullish(),
  report: z.object({
    lease: orNil(name),
    epoch: count,
    mode,
    fault: orNil(
      z.object({
        code: z.enum(["LEASE_EXPIRED", "LEASE_VIOLATION", "CONTROLLER_REJECTED"]),
        message: sentence,
      }),
    ),
  }),
  taken: z.int().min(-1),
  stopSteps: count,
});

const command = z.object({
  type: z.literal("command"),
  step: count,
  cycle: count,
  lease: orNil(name),
  epoch: count,
  offer: orNil(
    z.object({ id: name, epoch: count, mode, resource: z.enum(RESOURCES).optional(), key: name.optional() }),
  ),
  sent: commanded,
  torque: orNil(commanded),
  blind: z.boolean().nullish(),
  stop: orNil(bytes),
  paused: z.boolean().optional(),
});

const wait = z.object({ type: z.literal("wait"), step: count });
const reset = z.object({ type: z.literal("reset"), episode: count });
const navigate = z.object({ type: z.literal("navigate"), goal: count, pose: commanded });
const cancel = z.object({ type: z.literal("cancel"), goal: count });
const resetDone = z.object({ type: z.literal("resetDone") });
const error = z.object({ type: z.literal("error"), message: sentence });

const side = z.int().min(1).max(MAX_IMAGE_SIDE);
const frame = z
  .object({
    type: z.literal("frame"),
    camera: name,
    width: side,
    height: side,
    channels: z.enum(["rgb", "bgr"]),
    ageMs: z.number(),
    data: bytes,
    step: count.optional(),
  })
  .refine(({ data, width, height }) => data.length === 3 * width * height, {
    path: ["data"],
    message: "expected three bytes a pixel",
  });

const fromExecutor = z.discriminatedUnion("type", [state, hello, resetDone, error, frame]);
const fromRuntime = z.discriminatedUnion("type", [command, wait, start, reset, navigate, cancel]);

export type Hello = z.output<typeof hello>;
export type Start = z.output<typeof start>;
export type State = z.output<typeof state>;
export type Command = z.output<typeof command>;
export type FromExecutor = z.output<typeof fromExecutor>;
export type FromRuntime = z.output<typeof fromRuntime>;

/** No value may be `undefined`, which MessagePack does not have. */
export function encode(message: FromExecutor | FromRuntime): Buffer {
  return pack(message);
}

function decoder<Message>(schema: z.ZodType<Message>): (bytes: Uint8Array) => Message {
  return (bytes) => {
    const { data, error } = schema.safeParse(unpacked(bytes));
    if (!error) return data;
    const [{ path, message }] = error.issues;
    throw new Error(`A message is malformed at \`${path.join(".") || "its top"}\`: ${message}.`);
  };
}

function unpacked(bytes: Uint8Array): unknown {
  try {
    return unpackTextKeyed(bytes);
  } catch {
    throw new Error(
      `A message is malformed: it is not plain MessagePack, or has over ${MAX_VALUES} values, or is nested over ${MAX_DEPTH} deep.`,
    );
  }
}

/** These throw an Error that says what is malformed. Lengths are the caller's to check. */
export const decodeFromExecutor: (bytes: Uint8Array) => FromExecutor = decoder(fromExecutor);
export const decodeFromRuntime: (bytes: Uint8Array) => FromRuntime = decoder(fromRuntime);
