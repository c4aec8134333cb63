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
const BYTES_COMPARED_PER_OPCODE = 1024;

type Numbers = ReturnType<typeof numbersIn>;

function notActions(): Error {
  return new Error("its reply is not a list of TimedAction, each with a tensor of floats");
}

function callTo(name: string, node: unknown): Call {
  if (node instanceof Call && node.name === name) return node;
  throw notActions();
}

/** Torch's legacy format: pickles of a magic number, a version, the system, the storage and its key, then data. */
function readStorage(bytes: Buffer, budget: Budget): Numbers {
  const reader = new Unpickler(bytes, STORAGE_TYPES, budget);
  const [, , , id] = Array.from({ length: 5 }, () => reader.load());
  const [, type, , , count] = Array.isArray(id) ? id : [];
  if (!(type instanceof Global)) throw notActions();
  // The data is little-endian on every system, after its count in eight bytes.
  const numbers = numbersIn(bytes.subarray(reader.at + 8), DTYPES[type.name]);
  if (numbers.length !== count) throw notActions();
  return numbers;
}

/** Each action comes with its own copy of the whole chunk, so a copy that is like the last is not read again. */
function storageReader(budget: Budget): (node: unknown) => Numbers {
  let last: { bytes: Buffer; numbers: Numbers } | undefined;
  return (node) => {
    const [bytes] = callTo(STORAGE, node).args;
    if (!Buffer.isBuffer(bytes)) throw notActions();
    budget.opcodes -= bytes.length / BYTES_COMPARED_PER_OPCODE;
    if (!last?.bytes.equals(bytes)) last = { bytes, numbers: readStorage(bytes, budget) };
    return last.numbers;
  };
}

/** An action is a view into its storage. */
function readTensor(node: unknown, numbersOf: (storage: unknown) => Numbers, budget: Budget): number[] {
  const [storage, offset, shape, strides] = callTo(TENSOR, node).args;
  if (!Array.isArray(shape) || !Array.isArray(strides) || shape.length !== 1) throw notActions();
  const numbers = numbersOf(storage);
  const view = [offset, shape[0], strides[0]] as number[];
  const [first, width, stride] = view;
  if (!view.every((value) => Number.isInteger(value) && value >= 0)) throw notActions();
  if (first + (width - 1) * stride >= numbers.length) throw notActions();
  budget.opcodes -= width / 4;
  if (width > MAX_VALUES || budget.opcodes < 0) throw tooComplex();
  const action: number[] = [];
  for (let index = 0; index < width; index++) action.push(numbers.at(first + index * stride));
  return action;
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
  const numbersOf = storageReader(budget);
  return { actions: fields.map((item) => readTensor(item.get("action"), numbersOf, budget)), timestampS };
}
