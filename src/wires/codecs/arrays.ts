import type { Actions } from "../../policy/policy.ts";

/** A NumPy array in C order. */
export interface NdArray {
  readonly data: Uint8Array | Float32Array | Float64Array;
  readonly shape: readonly number[];
}

/** Bounds on any reply, whatever its encoding. They leave room for the largest chunk as plain lists. */
export const MAX_VALUES = 300_000;
export const MAX_DEPTH = 32;
const MAX_RANK = 6;

export function tooComplex(): Error {
  return new Error(`its reply has over ${MAX_VALUES} values, or is nested over ${MAX_DEPTH} deep`);
}

function halfFloat(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  const finite = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
  const size = exponent < 31 ? finite : fraction === 0 ? Infinity : Number.NaN;
  return bits >> 15 ? -size : size;
}

const bfloat = new DataView(new ArrayBuffer(4));

type Read = (view: DataView, at: number, little: boolean) => number;

/** By NumPy's kind and size. `B2` is torch's bfloat16. */
const READERS: Readonly<Record<string, Read>> = {
  f2: (view, at, little) => halfFloat(view.getUint16(at, little)),
  f4: (view, at, little) => view.getFloat32(at, little),
  f8: (view, at, little) => view.getFloat64(at, little),
  i4: (view, at, little) => view.getInt32(at, little),
  i8: (view, at, little) => Number(view.getBigInt64(at, little)),
  u1: (view, at) => view.getUint8(at),
  B2(view, at, little) {
    bfloat.setUint16(0, view.getUint16(at, little));
    return bfloat.getFloat32(0);
  },
};

/** Bytes as a list of numbers of a NumPy type, read only when asked for. */
export function numbersIn(bytes: unknown, dtype: unknown): { length: number; at(index: number): number } {
  const [, order, kind] = (typeof dtype === "string" && /^([<>|=]?)(\w\d)$/.exec(dtype)) || [];
  const read = READERS[kind];
  if (!read || !(bytes instanceof Uint8Array))
    throw new Error("its reply holds an array that is not numeric");
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const size = Number(kind[1]);
  return { length: bytes.length / size, at: (index) => read(view, index * size, order !== ">") };
}

/** Checks the declared shape against the bytes before anything is allocated. */
export function readArray(bytes: unknown, dtype: unknown, shape: unknown): NdArray {
  const numbers = numbersIn(bytes, dtype);
  const isShape = Array.isArray(shape) && shape.every((side) => Number.isSafeInteger(side) && side >= 0);
  if (!isShape || shape.reduce((count, side) => count * side, 1) !== numbers.length)
    throw new Error("its reply holds an array whose shape does not fit its bytes");
  if (shape.length > MAX_RANK) throw new Error(`its reply holds an array of over ${MAX_RANK} dimensions`);
  if (numbers.length > MAX_VALUES || shape.some((side) => side > MAX_VALUES)) throw tooComplex();
  const data = new Float64Array(numbers.length);
  for (let index = 0; index < data.length; index++) data[index] = numbers.at(index);
  return { data, shape };
}

export function bytesOf({ data }: NdArray): Buffer {
  return Buffer.from(data.buffer, data.byteOffset, data.byteLength);
}

export function dtypeOf({ data }: NdArray): string {
  return data instanceof Uint8Array ? "|u1" : `<f${data.BYTES_PER_ELEMENT}`;
}

/** A decoded map's fields. Anything else has none. */
export function fieldsOf(node: unknown): Record<string, unknown> {
  const isMap =
    typeof node === "object" && node !== null && !Array.isArray(node) && !ArrayBuffer.isView(node);
  return isMap ? (node as Record<string, unknown>) : {};
}

/** A wire's own way to mark an array. Null if this map is none. */
export type ArrayIn = (node: Record<string, unknown>) => NdArray | null;

/** One action, a chunk, or a batch of one chunk. */
export function matrixOf({ data, shape }: NdArray): { data: NdArray["data"]; shape: [number, number] } {
  if (shape.length === 0 || shape.slice(0, -2).some((side) => side !== 1))
    throw new Error(`its actions have the shape [${shape.slice(0, 8)}], and not steps by width`);
  return { data, shape: [shape.at(-2) ?? 1, shape[shape.length - 1]] };
}

/** Actions as an array, as one plain action, or as a list of either. The envelope checks their values. */
export function actionsOf(node: unknown, arrayIn: ArrayIn): Actions {
  const array = arrayIn(fieldsOf(node));
  if (array) return matrixOf(array);
  if (!Array.isArray(node)) throw new Error("its reply holds no actions");
  if (node.some((item) => typeof item === "number")) return [node];
  let values = 0;
  return node.map((row) => {
    const data = arrayIn(fieldsOf(row))?.data;
    values += data?.length ?? 0;
    if (values > MAX_VALUES) throw tooComplex();
    return data ?? row;
  });
}
