import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { connect } from "node:net";
import type { Cell } from "../../actors/cell/cell.ts";
import type { Actions, Observation } from "../policy/policy.ts";
import type { Address } from "./address.ts";
import { actionsOf, bytesOf, dtypeOf, fieldsOf, type NdArray, readArray } from "./codecs/arrays.ts";
import { parseJson } from "./codecs/json.ts";
import { lost } from "./mailbox.ts";
import { committedOf, statusProblem, tooLarge, vectorsOf, type Wire } from "./wire.ts";

function encodeArray(array: NdArray): unknown {
  return { __numpy__: bytesOf(array).toString("base64"), dtype: dtypeOf(array), shape: array.shape };
}

function arrayIn({ __numpy__: data, dtype, shape }: Record<string, unknown>): NdArray | null {
  return typeof data === "string" ? readArray(Buffer.from(data, "base64"), dtype, shape) : null;
}

function encodeRequest(observation: Observation, address: Address, cell: Cell): string {
  const cameras = Object.values(cell.cameras);
  const isOnlyImage = cameras.length === 1 && cameras[0].key === undefined;
  const images = Object.entries(observation.images).map(
    ([key, image]) => [isOnlyImage ? "image" : key, image] as const,
  );
  const arrays = [...vectorsOf(observation), ...images].map(([key, array]) => [key, encodeArray(array)]);
  return JSON.stringify({
    ...Object.fromEntries(arrays),
    [cell.observation.promptKey ?? "instruction"]: observation.prompt,
    unnorm_key: address.url.searchParams.get("unnormKey") ?? cell.policy.openvla.unnormKey,
    ...committedOf(observation, encodeArray),
  });
}

export function decodeReply(bytes: Buffer): Actions {
  const reply = parseJson(bytes.toString());
  if (reply === "error")
    throw new Error('it answered "error", and only its log says why, such as a missing image or unnormKey');
  const { action, actions } = fieldsOf(reply);
  return actionsOf(action ?? actions ?? reply, arrayIn);
}

async function readBody(response: IncomingMessage, address: Address): Promise<Buffer> {
  if (response.statusCode !== 200) throw new Error(statusProblem(response.statusCode ?? 0));
  if (Number(response.headers["content-length"]) > address.maxReplyBytes) throw tooLarge(address);
  const parts: Buffer[] = [];
  let length = 0;
  for await (const part of response) {
    length += part.length;
    if (length > address.maxReplyBytes) throw tooLarge(address);
    parts.push(part);
  }
  return Buffer.concat(parts);
}

async function post(body: string, address: Address, signal: AbortSignal): Promise<Buffer> {
  const { host, port, url, login } = address;
  const headers = { ...login, "Content-Type": "application/json" };
  const path = (url.pathname.length > 1 ? url.pathname : "/act") + url.search;
  // A connection for each call: a kept one may be closing just as it is used.
  const call = request({ host, port, path, method: "POST", headers, signal, agent: false });
  try {
    const [response] = await once(call.on("error", () => {}).end(body), "response");
    return await readBody(response, address);
  } catch (error) {
    throw error instanceof Error && "code" in error ? lost(error) : error;
  } finally {
    call.destroy();
  }
}

export function open(address: Address, cell: Cell): Wire {
  return {
    /** The server has no handshake, and no route but inference. */
    async connect(signal) {
      const socket = connect({ host: address.host, port: address.port });
      await once(socket, "connect", { signal })
        .catch((error) => Promise.reject(lost(error)))
        .finally(() => socket.destroy());
      return undefined;
    },
    infer: async (observation, signal) =>
      decodeReply(await post(encodeRequest(observation, address, cell), address, signal)),
    close() {},
  };
}
