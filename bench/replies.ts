import { binaryKeyed, pack } from "../src/wires/codecs/msgpack.ts";
import { call, float, instance, named, Pickled, pickle, tuple } from "../src/wires/codecs/pickle.ts";

// A chunk as each kind of server encodes it, for the benchmark and for the tests' servers.

const float32 = (values: number[]): Buffer => Buffer.from(Float32Array.from(values).buffer);

export function openpiReply(rows: number[][], extra: object = {}): Buffer {
  const shape = [rows.length, rows[0].length];
  const actions = binaryKeyed({ __ndarray__: true, data: float32(rows.flat()), dtype: "<f4", shape });
  return pack({ actions, server_timing: { infer_ms: 12.5 }, ...extra });
}

/** As Python does, spells a name out at its first use and then takes it from the memo. */
function memoised(slot: number, module: string, name: string): (step: number) => Pickled {
  const [put, get] = ["q", "h"].map((opcode) => Buffer.of(opcode.charCodeAt(0), slot));
  return (step) => new Pickled(step === 0 ? [...named(module, name).parts, put] : [get]);
}

/** Each tensor is a view with its own copy of the whole storage, as torch pickles it. */
export function timedActions(rows: number[][], timestampS: number): Buffer {
  const count = rows.flat().length;
  const id = tuple("storage", named("torch", "FloatStorage"), "1", "cpu", count, null);
  const length = Buffer.alloc(8);
  length.writeUInt32LE(count);
  const heads = [0, 1001, { little_endian: true }, new Pickled([...id.parts, Buffer.from("Q")]), ["1"]];
  const bytes = Buffer.concat([...heads.map(pickle), length, float32(rows.flat())]);
  const load = memoised(0, "torch.storage", "_load_from_bytes");
  const hooks = memoised(1, "collections", "OrderedDict");
  const rebuild = memoised(2, "torch._utils", "_rebuild_tensor_v2");
  const timedAction = memoised(3, "lerobot.async_inference.helpers", "TimedAction");
  return pickle(
    rows.map(({ length: width }, step) =>
      instance(timedAction(step), {
        timestamp: float(timestampS + step / 30),
        timestep: step,
        action: call(
          rebuild(step),
          call(load(step), bytes),
          step * width,
          tuple(width),
          tuple(1),
          false,
          call(hooks(step)),
        ),
      }),
    ),
  );
}

export function grootReply(rows: number[][], npy: boolean = false): Buffer {
  const array = (part: number[][]): unknown => {
    const [shape, data] = [[1, part.length, part[0].length], float32(part.flat())];
    if (!npy) return binaryKeyed({ nd: true, type: "<f4", kind: Buffer.alloc(0), shape, data });
    const header = `{'descr': '<f4', 'fortran_order': False, 'shape': (${shape.join(", ")}), }`.padEnd(117);
    const head = Buffer.from(`\x93NUMPY\x01\0\x76\0${header}\n`, "latin1");
    return { __ndarray_class__: true, as_npy: Buffer.concat([head, data]) };
  };
  // Not in the config's order.
  const gripper = array(rows.map((row) => row.slice(-1)));
  return pack([{ gripper, single_arm: array(rows.map((row) => row.slice(0, -1))) }, {}]);
}

/** The real server gives one action. Its descendants give a list of them. */
export function openvlaReply(rows: number[][]): Buffer {
  const arrays = rows.map((row) => ({
    __numpy__: Buffer.from(Float64Array.from(row).buffer).toString("base64"),
    dtype: "<f8",
    shape: [row.length],
  }));
  return Buffer.from(JSON.stringify(arrays.length === 1 ? arrays[0] : arrays));
}
