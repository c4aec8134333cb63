import { once } from "node:events";
import { WebSocket } from "ws";
import type { Cell } from "../../actors/cell/cell.ts";
import { type Observation, PolicyLost, type Reply } from "../policy/policy.ts";
import type { Address } from "./address.ts";
import { actionsOf, bytesOf, dtypeOf, fieldsOf, type NdArray, readArray } from "./codecs/arrays.ts";
import { binaryKeyed, pack, unpack } from "./codecs/msgpack.ts";
import { closedByServer, lost, Mailbox } from "./mailbox.ts";
import { committedOf, statusProblem, tooLarge, vectorsOf, type Wire } from "./wire.ts";

/** A server that is inferring answers no close frame. */
const GOODBYE_MS = 200;
const NESTED_IMAGE = "images.";

function encodeArray(array: NdArray): unknown {
  return binaryKeyed({ __ndarray__: true, data: bytesOf(array), dtype: dtypeOf(array), shape: array.shape });
}

export function encodeRequest(observation: Observation, withContext: boolean, promptKey = "prompt"): Buffer {
  const { prompt, wants, skill, card, phase, mode, epoch, episode } = observation;
  const request: Record<string, unknown> = {};
  for (const [key, array] of [...vectorsOf(observation), ...Object.entries(observation.images)]) {
    if (!key.startsWith(NESTED_IMAGE)) request[key] = encodeArray(array);
    else
      request.images = { ...fieldsOf(request.images), [key.slice(NESTED_IMAGE.length)]: encodeArray(array) };
  }
  if (withContext) request.reins = { wants, skill, card, phase, mode, epoch, episode };
  request[promptKey] = prompt;
  return pack({ ...request, ...committedOf(observation, encodeArray) });
}

function arrayIn(node: Record<string, unknown>): NdArray | null {
  return node.__ndarray__ ? readArray(node.data, node.dtype, node.shape) : null;
}

function withPlainScalars(fields: unknown): Record<string, unknown> {
  const plain = (value: unknown): unknown => (fieldsOf(value).__npgeneric__ ? fieldsOf(value).data : value);
  const given = Object.entries(fieldsOf(fields)).filter(([, value]) => value !== null);
  return Object.fromEntries(given.map(([key, value]) => [key, plain(value)]));
}

export function decodeReply(bytes: Uint8Array): Reply {
  const fields = fieldsOf(unpack(bytes));
  const { actions, server_timing: timing, reins } = fields;
  const keys = Object.keys(fields).slice(0, 8);
  if (actions === undefined && keys.length > 0) {
    throw new Error(`its reply holds no actions: it has ${keys.join(", ")}, and needs the key "actions"`);
  }
  return {
    inferenceMs: withPlainScalars(timing).infer_ms as number | undefined,
    ...withPlainScalars(reins),
    actions: actionsOf(actions, arrayIn),
  };
}

/** The last line of a Python traceback is the exception. */
function tracebackError(text: string): Error {
  const trimmed = text.trimEnd();
  const exception = trimmed.slice(trimmed.lastIndexOf("\n") + 1);
  return new Error(`the server raised ${exception}`);
}

function dial(address: Address): { socket: WebSocket; mailbox: Mailbox } {
  const { url, apiKey, login, maxReplyBytes } = address;
  const headers = apiKey ? { Authorization: `Api-Key ${apiKey}` } : login;
  const socket = new WebSocket(url, { headers, perMessageDeflate: false, maxPayload: maxReplyBytes });
  const mailbox = new Mailbox(() => socket.terminate());
  socket.on("message", (data: Buffer, isBinary) =>
    isBinary ? mailbox.put(data) : mailbox.fail(tracebackError(data.toString())),
  );
  socket.on("error", (error: NodeJS.ErrnoException) =>
    mailbox.fail(/^WS_ERR_UNSUPPORTED_.*LENGTH$/.test(error.code ?? "") ? tooLarge(address) : lost(error)),
  );
  socket.on("unexpected-response", (_, { statusCode = 0 }) =>
    mailbox.fail(new PolicyLost(statusProblem(statusCode))),
  );
  socket.on("close", () => mailbox.fail(closedByServer()));
  return { socket, mailbox };
}

export function open(address: Address, cell: Cell): Wire {
  let line: ReturnType<typeof dial> | undefined;
  let declared: Record<string, unknown> | null = null;
  return {
    get offersPoses() {
      return declared?.poses === true;
    },
    async connect(signal) {
      line?.mailbox.fail();
      line = dial(address);
      const { reins } = fieldsOf(unpack(await line.mailbox.next(signal)));
      declared = reins ? withPlainScalars(reins) : null;
      const { checkpoint, configHash } = declared ?? {};
      const text = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
      return { checkpoint: text(checkpoint), configHash: text(configHash) };
    },
    async infer(observation, signal) {
      if (!line) throw new PolicyLost("it is not connected");
      line.socket.send(encodeRequest(observation, declared !== null, cell.observation.promptKey));
      return decodeReply(await line.mailbox.next(signal));
    },
    async close() {
      if (line?.socket.readyState === WebSocket.OPEN) {
        line.socket.close(1000);
        await once(line.socket, "close", { signal: AbortSignal.timeout(GOODBYE_MS) }).catch(() => undefined);
      }
      line?.mailbox.fail();
    },
  };
}
