import { expect, test } from "vitest";
import { timedActions } from "../../dist/bench/replies.js";
import { readArray } from "../../dist/src/wires/codecs/arrays.js";
import { parseJson } from "../../dist/src/wires/codecs/json.js";
import { unpack } from "../../dist/src/wires/codecs/msgpack.js";
import { readNpy, writeNpy } from "../../dist/src/wires/codecs/npy.js";
import { call, named, pickle } from "../../dist/src/wires/codecs/pickle.js";
import { decodeTimedActions } from "../../dist/src/wires/lerobot/timed-actions.js";

const bytes = (text: string) => Buffer.from(text, "latin1");

test.each([
  ["by GLOBAL", pickle(call(named("os", "system"), "true"))],
  ["by STACK_GLOBAL", bytes("\x80\x04\x8c\x02os\x8c\x06system\x93.")],
  ["by INST", bytes("(ios\nsystem\n.")],
  [
    "inside a storage",
    bytes(
      timedActions([[1]], 0)
        .toString("latin1")
        .replace("torch\nFloatStorage", "os\nsystem".padEnd(18)),
    ),
  ],
])("a pickle that names another callable %s is refused", (_, data) => {
  expect(() => decodeTimedActions(data)).toThrow(/names os\.system, which is not on the allowlist/);
});

test.each([
  ["msgpack nesting", () => unpack(Buffer.alloc(100_000, 0x91))],
  ["a msgpack list's declared length", () => unpack(bytes("\xdd\x7f\xff\xff\xff\x01"))],
  ["a msgpack string's declared length", () => unpack(bytes("\xdb\x7f\xff\xff\xffa"))],
  ["many msgpack maps", () => unpack(Buffer.concat([bytes("\xdd\0\x40\0\0"), Buffer.alloc(2 ** 22, 0x80)]))],
  ["a msgpack extension", () => unpack(bytes("\xd4\x72\x40\x90"))],
  ["JSON nesting", () => parseJson("[".repeat(1e6))],
  ["many JSON values", () => parseJson(`[${"{},".repeat(1e6)}0]`)],
  ["pickle nesting", () => decodeTimedActions(Buffer.alloc(1e6, "("))],
  ["many pickle values", () => decodeTimedActions(Buffer.alloc(4e6, "}"))],
  ["a pickle's declared length", () => decodeTimedActions(bytes("B\xfb\xff\xff\xff."))],
  ["an array's declared shape", () => readArray(Buffer.alloc(8), "<f4", [1e9, 1e9])],
  ["an empty array's declared shape", () => readArray(Buffer.alloc(0), "<f4", [1e9, 0])],
  ["an array of objects", () => readArray(Buffer.alloc(8), "|O", [1])],
])("%s is refused", (_, decode) => {
  expect(decode).toThrow(/^its reply/);
});

test("half floats, big-endian and column-major arrays keep their values", () => {
  expect([...readArray(bytes("\0\x3c\0\xc1\x01\x7c"), "<f2", [3]).data]).toEqual([1, -2.5, Number.NaN]);
  expect([...readArray(bytes("\x3f\x80\0\0"), ">f4", [1]).data]).toEqual([1]);
  const file = writeNpy({ data: Float32Array.of(1, 4, 2, 5, 3, 6), shape: [1, 2, 3] });
  expect([...readNpy(bytes(file.toString("latin1").replace("False", "True "))).data]).toEqual([
    1, 2, 3, 4, 5, 6,
  ]);
});

test("Python's bare NaN is never a number", () => {
  expect(parseJson("[1, NaN, -Infinity]")).toEqual([1, null, null]);
});
