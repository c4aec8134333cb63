import type { Cell } from "../../../actors/cell/cell.ts";
import { type Actions, PolicyLost } from "../../policy/policy.ts";
import type { Address } from "../address.ts";
import {
  bytesOf,
  dtypeOf,
  fieldsOf,
  MAX_VALUES,
  matrixOf,
  type NdArray,
  readArray,
  tooComplex,
} from "../codecs/arrays.ts";
import { binaryKeyed, pack, unpack } from "../codecs/msgpack.ts";
import { readNpy, writeNpy } from "../codecs/npy.ts";
import { committedOf, type Wire } from "../wire.ts";
import { type Modalities, observationFor, readModalities } from "./modalities.ts";
import { RequestSocket } from "./request-socket.ts";

function asNpy(array: NdArray): unknown {
  return { __ndarray_class__: true, as_npy: writeNpy(array) };
}

function asMap(array: NdArray): unknown {
  const { shape } = array;
  return binaryKeyed({ nd: true, type: dtypeOf(array), kind: Buffer.alloc(0), shape, data: bytesOf(array) });
}

function arrayIn(node: Record<string, unknown>, key: string): NdArray {
  if (node.__ndarray_class__) return readNpy(node.as_npy);
  if (node.nd) return readArray(node.data, node.type, node.shape);
  throw new Error(`its reply has no array for the action "${key}"`);
}

function decodeReply(bytes: Buffer): unknown {
  const reply = unpack(bytes);
  const { error } = fieldsOf(reply);
  if (error !== undefined)
    throw new Error(`the server raised ${typeof error === "string" ? error : "an error"}`);
  return reply;
}

/** The reply is the actions by key, and then some information. The keys are joined in the config's order. */
export function decodeActions(bytes: Buffer, actionKeys: Modalities["action"]): Actions {
  const reply = decodeReply(bytes);
  const byKey = fieldsOf(Array.isArray(reply) ? reply[0] : reply);
  let values = 0;
  const parts = (actionKeys ?? Object.keys(byKey)).map((key) => {
    const part = matrixOf(arrayIn(fieldsOf(byKey[key]), key));
    values += Math.max(part.data.length, part.shape[0]);
    if (values > MAX_VALUES) throw tooComplex();
    return part;
  });
  if (parts.length === 0) throw new Error("its reply holds no actions");
  const [count] = parts[0].shape;
  if (parts.some(({ shape }) => shape[0] !== count)) throw new Error("its actions differ in length by key");
  const width = parts.reduce((sum, { shape }) => sum + shape[1], 0);
  const data = new Float64Array(count * width);
  for (let row = 0, at = 0; row < count; row++) {
    for (const { data: part, shape } of parts) {
      data.set(part.subarray(row * shape[1], (row + 1) * shape[1]), at);
      at += shape[1];
    }
  }
  return { data, shape: [count, width] };
}

function checkCameras({ video }: Modalities, cell: Cell): void {
  const keys = Object.entries(cell.cameras).map(([camera, { key = camera }]) => key);
  const missing = video?.filter((key) => !keys.includes(key)) ?? [];
  if (missing.length > 0)
    throw new Error(`it wants images under ${missing.join(", ")}, and no camera has that key`);
}

export function open(address: Address, cell: Cell): Wire {
  let socket: RequestSocket | undefined;
  let modalities = readModalities({});
  let begun = false;
  const call = (endpoint: string, signal: AbortSignal, data?: object): Promise<Buffer> => {
    if (!socket) throw new PolicyLost("it is not connected");
    const { apiKey } = address;
    return socket.request(
      pack({ endpoint, ...(data && { data }), ...(apiKey && { api_token: apiKey }) }),
      signal,
    );
  };
  const reset = async (signal: AbortSignal): Promise<void> => {
    decodeReply(await call("reset", signal, { options: null }));
    begun = true;
  };
  return {
    async connect(signal) {
      socket?.close();
      socket = new RequestSocket(address);
      await socket.opened(signal);
      modalities = readModalities(decodeReply(await call("get_modality_config", signal)));
      const { promptKey } = cell.observation;
      if (promptKey) modalities = { ...modalities, language: [promptKey] };
      checkCameras(modalities, cell);
      // The server may be in the middle of an earlier client's episode.
      if (!begun) await reset(signal);
      return undefined;
    },
    async infer(observation, signal) {
      const encode = modalities.npy ? asNpy : asMap;
      const data = {
        observation: observationFor(observation, modalities, encode),
        options: observation.committed && committedOf(observation, encode),
      };
      return decodeActions(await call("get_action", signal, data), modalities.action);
    },
    reset,
    close: () => socket?.close(),
  };
}
