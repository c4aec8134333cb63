import { bytesOf, dtypeOf, type NdArray, readArray } from "./arrays.ts";

const MAGIC = "\x93NUMPY";
const MAX_HEADER_BYTES = 1024;

/** What `numpy.save` writes. */
export function writeNpy(array: NdArray): Buffer {
  const dict = `{'descr': '${dtypeOf(array)}', 'fortran_order': False, 'shape': (${array.shape.join(", ")},), }`;
  const header = `${dict.padEnd(117)}\n`;
  const head = Buffer.from(`${MAGIC}\x01\0\0\0${header}`, "latin1");
  head.writeUInt16LE(header.length, 8);
  return Buffer.concat([head, bytesOf(array)]);
}

function fromFortranOrder({ data, shape }: NdArray): NdArray {
  const sourceOf = (index: number): number => {
    let [rest, source] = [index, 0];
    for (const side of shape.toReversed())
      [rest, source] = [Math.floor(rest / side), source * side + (rest % side)];
    return source;
  };
  return { data: data.map((_, index) => data[sourceOf(index)]), shape };
}

export function readNpy(bytes: unknown): NdArray {
  if (!Buffer.isBuffer(bytes) || bytes.length < 10 || bytes.toString("latin1", 0, 7) !== `${MAGIC}\x01`)
    throw new Error("its reply holds an array that is not in NumPy's format");
  const start = 10 + bytes.readUInt16LE(8);
  const header = bytes.toString("latin1", 10, Math.min(start, MAX_HEADER_BYTES));
  const shape = /'shape': \(([\d, ]{0,100})\)/.exec(header)?.[1].match(/\d+/g)?.map(Number);
  const array = readArray(bytes.subarray(start), /'descr': '(.{1,4})'/.exec(header)?.[1], shape);
  return header.includes("'fortran_order': True") ? fromFortranOrder(array) : array;
}
