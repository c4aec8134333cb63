import { MAX_VALUES, numbersIn, tooComplex } from "../codecs/arrays.ts";
import { type Budget, Call, Global, newBudget, Unpickler } from "../codecs/unpickle.ts";

const TIMED_ACTION = "lerobot.async_inference.helpers.TimedAction";
const TENSOR = "torch._utils._rebuild_tensor_v2";
const STORAGE = "torch.storage._load_from_bytes";
const ALLOWED = new Set([TIMED_ACTION, TENSOR, STORAGE, "collections.OrderedDict"]);

const DTYPES: Readonly<Record<string, string>> = {
  "torch.FloatStorage": "f4",
  "torch.DoubleStorage": "f8",
  "torch.HalfStorage": "f2",
  "torch.BFloat16Storage": "B2",
};
const STORAGE_TYPES = new Set(Object.keys(DTYPES));

function notActions(): Error {
  return new Error("its reply is not a list of TimedAction, each with a tensor of floats");
}

function callTo(name: string, node: unknown): Call {
  if (node instanceof Call && node.name === name) return node;
  throw notActions();
}

/** Torch's legacy format: pickles of a magic number, a version, the system, the storage and its key, then data. */
function readStorage(node: unknown, budget: Budget): ReturnType<typeof numbersIn> {
  const [bytes] = callTo(STORAGE, node).args;
  if (!Buffer.isBuffer(bytes)) throw notActions();
  const reader = new Unpickler(bytes, STORAGE_TYPES, budget);
  const [, , , id] = Array.from({ length: 5 }, () => reader.load());
  const [, type, , , count] = Array.isArray(id) ? id : [];
  if (!(type instanceof Global)) throw notActions();
  // The data is little-endian on every system, after its count in eight bytes.
  const numbers = numbersIn(bytes.subarray(reader.at + 8), DTYPES[type.name]);
  if (numbers.length !== count) throw notActions();
  return numbers;
}

/** Each action is a view into its own copy of the whole chunk. */
function readTensor(node: unknown, budget: Budget): number[] {
  const [storage, offset, shape, strides] = callTo(TENSOR, node).args;
  if (!Array.isArray(shape) || !Array.isArray(strides) || shape.length !== 1) throw notActions();
  const numbers = readStorage(storage, budget);
  const view = [offset, shape[0], strides[0]] as number[];
  const [first, width, stride] = view;
  if (!view.every((value) => Number.isInteger(value) && value >= 0)) throw notActions();
  if (first + (width - 1) * stride >= numbers.length) throw notActions();
  budget.opcodes -= width / 4;
  if (width > MAX_VALUES || budget.opcodes < 0) throw tooComplex();
  return Array.from({ length: width }, (_, index) => numbers.at(first + index * stride));
}

/** The actions, and the timestamp of the observation that they answer. */
export function decodeTimedActions(bytes: Buffer): { actions: number[][]; timestampS: number } {
  const budget = newBudget();
  const list = new Unpickler(bytes, ALLOWED, budget).load();
  if (!Array.isArray(list)) throw notActions();
  const fields = list.map((item) => {
    const { state } = callTo(TIMED_ACTION, item);
    if (state instanceof Map) return state;
    throw notActions();
  });
  const timestampS = fields[0]?.get("timestamp");
  if (typeof timestampS !== "number") throw notActions();
  return { actions: fields.map((item) => readTensor(item.get("action"), budget)), timestampS };
}
