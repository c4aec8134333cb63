import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { RequestPacket } from "../../../actors/packets.ts";
import type { Random } from "../../../actors/random.ts";
import { envelopeOf } from "../../../src/policy/envelope.ts";
import type { Address } from "../../../src/wires/address.ts";
import { pack, unpack } from "../../../src/wires/codecs/msgpack.ts";
import { decodeActions } from "../../../src/wires/groot/groot.ts";
import { readModalities } from "../../../src/wires/groot/modalities.ts";
import { RequestSocket } from "../../../src/wires/groot/request-socket.ts";
import { bytesField, dataOf } from "../../../src/wires/lerobot/service.ts";
import { decodeTimedActions } from "../../../src/wires/lerobot/timed-actions.ts";
import * as openpi from "../../../src/wires/openpi.ts";
import * as openvla from "../../../src/wires/openvla.ts";
import { grootReply, openpiReply, openvlaReply, timedActions } from "../../replies.ts";
import { below, mutateBytes, mutateJson, mutateValue, pick } from "../mutate.ts";
import type { Target, Trial } from "../target.ts";

const ROWS = [
  [0.1, 0.2, 0.3],
  [0.4, 0.5, 0.6],
];
const REQUEST = { sequence: 1, epoch: 1, actionRateHz: 30, t: 0, eventT: 0 } as RequestPacket;
const refusal = /^its? /;

type Mutate = (random: Random, bytes: Buffer) => Buffer;
const inMsgpack: Mutate = (random, bytes) => pack(mutateValue(random, unpack(bytes)));
const inJson: Mutate = (random, bytes) => Buffer.from(mutateJson(random, String(bytes)));
const inGrpc: Mutate = (random, bytes) => bytesField(1, mutateBytes(random, dataOf(bytes)));

/** From a server's bytes to the envelope that admission gets. */
function replies(samples: Buffer[], mutateInside: Mutate, decode: (bytes: Buffer) => unknown): Target {
  const trial: Trial = (random) => {
    const sample = pick(random, samples);
    assert.throws(
      () => decode(sample.subarray(0, below(random, sample.length))),
      "half a reply gave actions",
    );
    const reply = decode(pick(random, [mutateBytes, mutateInside])(random, sample));
    const { envelope } = envelopeOf(reply, REQUEST, { checkpoint: "a", configHash: "b" });
    assert([0, envelope.count * envelope.width].includes(envelope.actions.length));
    assert(envelope.queueEpoch <= REQUEST.epoch);
  };
  return { share: 1, refusal, open: () => trial };
}

const MODALITY = { modality_keys: ["arm"], delta_indices: [0] };
const MODALITIES = {
  state: { __ModalityConfig_class__: true, as_json: JSON.stringify(MODALITY) },
  action: MODALITY,
};

const ZMTP = Buffer.from(
  `${"\xff\0\0\0\0\0\0\0\0\x7f\x03\0NULL".padEnd(64, "\0")}\x04\x19\x05READY\x0bSocket-Type\0\0\0\x03REP`,
  "latin1",
);
const ZMTP_REPLY = Buffer.from("\x01\0\x02\0\0\0\0\0\0\0\x05hello", "latin1");

/** A server on loopback that says its greeting, answers a request, and hangs up. */
async function zeromq(_: string, closers: (() => void)[]): Promise<Trial> {
  let said: Buffer[] = [];
  const server = createServer({ noDelay: true }, (socket) => {
    const [greeting, reply] = said;
    socket.on("error", () => {}).write(greeting);
    if (greeting !== ZMTP) socket.resume().end();
    else socket.on("data", (data) => data.includes("ask") && socket.end(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  closers.push(() => server.close());
  const address = { host: "127.0.0.1", port: (server.address() as AddressInfo).port, maxReplyBytes: 2 ** 20 };
  const { signal } = new AbortController();
  return async (random) => {
    said = pick(random, [
      [mutateBytes(random, ZMTP), ZMTP_REPLY],
      [ZMTP, mutateBytes(random, ZMTP_REPLY)],
    ]);
    const socket = new RequestSocket(address as Address);
    try {
      await socket.opened(signal);
      const reply = await socket.request(Buffer.from("ask"), signal);
      assert(Buffer.concat(said).includes(reply));
    } finally {
      socket.close();
    }
  };
}

export const wireTargets: Record<string, Target> = {
  openpi: replies(
    [openpiReply(ROWS), pack({ actions: ROWS, reins: { queueEpoch: 0, chunkId: "c" } })],
    inMsgpack,
    openpi.decodeReply,
  ),
  groot: replies([grootReply(ROWS), grootReply(ROWS, true)], inMsgpack, (bytes) =>
    decodeActions(bytes, ["single_arm", "gripper"]),
  ),
  openvla: replies(
    [openvlaReply(ROWS), Buffer.from(JSON.stringify({ actions: ROWS }))],
    inJson,
    openvla.decodeReply,
  ),
  lerobot: replies(
    [bytesField(1, timedActions(ROWS, 5))],
    inGrpc,
    (bytes) => decodeTimedActions(dataOf(bytes)).actions,
  ),
  modalities: {
    share: 0.2,
    refusal,
    open: () => (random) => readModalities(mutateValue(random, MODALITIES)),
  },
  zeromq: { share: 0.1, refusal: /^its? |^the server closed|ECONNRESET|EPIPE/, open: zeromq },
};
