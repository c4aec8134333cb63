import { bytesOf, type NdArray } from "./arrays.ts";

/** Opcodes that are already encoded. */
export class Pickled {
  constructor(readonly parts: readonly Uint8Array[]) {}
}

const op = (codes: string): Buffer => Buffer.from(codes, "latin1");

function sized(code: string, bytes: Uint8Array): Uint8Array[] {
  const head = op(`${code}\0\0\0\0`);
  head.writeUInt32LE(bytes.length, 1);
  return [head, bytes];
}

function number(value: number, asFloat: boolean): Buffer {
  const bytes = Buffer.alloc(asFloat ? 9 : 5, asFloat ? "G" : "J");
  if (asFloat) bytes.writeDoubleBE(value, 1);
  else bytes.writeInt32LE(value, 1);
  return bytes;
}

function encode(value: unknown): readonly Uint8Array[] {
  if (value instanceof Pickled) return value.parts;
  if (value === null || value === undefined) return [op("N")];
  if (typeof value === "boolean") return [op(value ? "\x88" : "\x89")];
  if (typeof value === "number") return [number(value, value !== (value | 0))];
  if (typeof value === "string") return sized("X", Buffer.from(value));
  if (value instanceof Uint8Array) return sized("B", value);
  if (Array.isArray(value)) return [op("]("), ...value.flatMap(encode), op("e")];
  return [op("}("), ...Object.entries(value).flat().flatMap(encode), op("u")];
}

/** Stays a float in Python even when it is whole. */
export function float(value: number): Pickled {
  return new Pickled([number(value, true)]);
}

export function tuple(...items: unknown[]): Pickled {
  return new Pickled([op("("), ...items.flatMap(encode), op("t")]);
}

export function named(module: string, name: string): Pickled {
  return new Pickled([op(`c${module}\n${name}\n`)]);
}

export function call(callable: Pickled, ...items: unknown[]): Pickled {
  return new Pickled([...callable.parts, ...tuple(...items).parts, op("R")]);
}

export function instance(type: Pickled, fields: object): Pickled {
  return new Pickled([...type.parts, op(")\x81"), ...encode(fields), op("b")]);
}

/** Through the public constructor, whose name is the same in NumPy 1 and 2. */
export function ndarray(array: NdArray): Pickled {
  const dtype = array.data instanceof Uint8Array ? "uint8" : "float32";
  return call(named("numpy", "ndarray"), tuple(...array.shape), dtype, bytesOf(array));
}

export function pickle(value: unknown): Buffer {
  return Buffer.concat([op("\x80\x04"), ...encode(value), op(".")]);
}
