import { Packr } from "msgpackr";
import { MAX_DEPTH, MAX_VALUES, tooComplex } from "./arrays.ts";

const PLAIN = { useRecords: false, variableMapSize: true, int64AsType: "number" } as const;
const packr = new Packr({ ...PLAIN, mapsAsObjects: false });
const textKeyed = new Packr({ ...PLAIN, mapsAsObjects: true });

/** From 0xc0 on: the bytes of a length, and what is counted: bytes (0), items (1) or pairs (2). */
const SIZED: Readonly<Record<number, readonly [lengthBytes: number, perCount: number]>> = {
  ...{ 196: [1, 0], 197: [2, 0], 198: [4, 0], 217: [1, 0], 218: [2, 0], 219: [4, 0] },
  ...{ 220: [2, 1], 221: [4, 1], 222: [2, 2], 223: [4, 2] },
};
/** The bytes that follow nil, a boolean or a number. */
const FIXED: Readonly<Record<number, number>> = {
  ...{ 192: 0, 194: 0, 195: 0, 202: 4, 203: 8 },
  ...{ 204: 1, 205: 2, 206: 4, 207: 8, 208: 1, 209: 2, 210: 4, 211: 8 },
};

function notMsgpack(): Error {
  return new Error("its reply is not plain msgpack");
}

/** The decoder trusts declared lengths, recurses without a bound and has extensions, so this walk comes first. */
function checkBounds(bytes: Buffer): void {
  let at = 0;
  let values = 0;
  const walk = (depth: number): void => {
    if (at >= bytes.length) throw notMsgpack();
    if (depth > MAX_DEPTH || ++values > MAX_VALUES) throw tooComplex();
    const tag = bytes[at++];
    let children = 0;
    if (tag < 0x80 || tag >= 0xe0) return;
    if (tag < 0xa0) children = (tag & 15) * (tag < 0x90 ? 2 : 1);
    else if (tag < 0xc0) at += tag & 31;
    else if (tag in FIXED) at += FIXED[tag];
    else {
      if (!(tag in SIZED) || at + SIZED[tag][0] > bytes.length) throw notMsgpack();
      const [lengthBytes, perCount] = SIZED[tag];
      const count = bytes.readUIntBE(at, lengthBytes);
      at += lengthBytes + (perCount === 0 ? count : 0);
      children = count * perCount;
    }
    while (children-- > 0) walk(depth + 1);
  };
  walk(0);
  if (at !== bytes.length) throw notMsgpack();
}

/** Maps become objects, whether their keys were text or binary. */
function plain(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(plain);
  if (!(node instanceof Map)) return node;
  const fields: Record<string, unknown> = Object.create(null);
  for (const [key, value] of node)
    if (typeof key === "string" || Buffer.isBuffer(key)) fields[`${key}`] = plain(value);
  return fields;
}

function bounded(bytes: Uint8Array): Buffer {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  checkBounds(buffer);
  return buffer;
}

export function unpack(bytes: Uint8Array): unknown {
  return plain(packr.unpack(bounded(bytes)));
}

/** Quicker, for a wire whose keys are all text. */
export function unpackTextKeyed(bytes: Uint8Array): unknown {
  return textKeyed.unpack(bounded(bytes));
}

export function pack(value: unknown): Buffer {
  return packr.pack(value);
}

/** Python tells `b"data"` from `"data"`. */
export function binaryKeyed(fields: object): Map<Buffer, unknown> {
  return new Map(Object.entries(fields).map(([key, value]) => [Buffer.from(key), value]));
}
