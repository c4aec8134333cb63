import { Client, connectivityState, credentials, type StatusObject, status } from "@grpc/grpc-js";
import { PolicyLost } from "../../policy/policy.ts";
import type { Address } from "../address.ts";
import { MB, tooLarge } from "../wire.ts";

/** Under the 4 MB that the server takes in one message. */
const PART_BYTES = 2 * MB;
const [BEGIN, MIDDLE, END] = [1, 2, 3];

/** The service's messages are so small that they are written here by hand. This is a protobuf `bytes` field. */
export function bytesField(field: number, data: Uint8Array): Buffer {
  const head = [(field << 3) | 2];
  let rest = data.length;
  for (; rest > 127; rest >>>= 7) head.push((rest & 127) | 128);
  return Buffer.concat([Buffer.from([...head, rest]), data]);
}

/** The one field of `Actions`, which an empty reply leaves out. */
export function dataOf(message: Buffer): Buffer {
  if (message.length === 0) return message;
  const start = message.subarray(0, 6).findIndex((byte, index) => index > 0 && byte < 128) + 1;
  const length = message.subarray(1, start).reduceRight((sum, byte) => 128 * sum + (byte & 127), 0);
  if (message[0] !== 0x0a || start === 0 || start + length > message.length)
    throw new Error("its reply is not an Actions message");
  return message.subarray(start, start + length);
}

const raw = (bytes: Buffer): Buffer => bytes;
const pathOf = (method: string): string => `/transport.AsyncInference/${method}`;

type Failure = Pick<StatusObject, "code" | "details">;
type Done = (error: Failure | null, reply?: Buffer) => void;

/** One connection to `transport.AsyncInference`. A new one has none of gRPC's own reconnect backoff. */
export class Service {
  /** Whether the connection that answered `Ready` has held ever since, so that the process is the same. */
  unbroken = false;
  private readonly client: Client;

  constructor(private readonly address: Address) {
    this.client = new Client(`${address.url.hostname}:${address.port}`, credentials.createInsecure(), {
      "grpc.max_receive_message_length": address.maxReplyBytes,
      "grpc.use_local_subchannel_pool": 1,
      "grpc.enable_http_proxy": 0,
      "grpc.enable_retries": 0,
      "grpc.service_config_disable_resolution": 1,
    });
  }

  async ready(signal: AbortSignal, timeoutMs: number): Promise<void> {
    const watched = this.unbroken;
    this.unbroken = false;
    await this.unary("Ready", Buffer.alloc(0), signal, timeoutMs);
    this.unbroken = true;
    if (watched) return;
    this.client.getChannel().watchConnectivityState(connectivityState.READY, Infinity, () => {
      this.unbroken = false;
    });
  }

  async setUp(config: Buffer, signal: AbortSignal, timeoutMs: number): Promise<void> {
    await this.unary("SendPolicyInstructions", bytesField(1, config), signal, timeoutMs);
  }

  /** Empty if the server had no actions. */
  async ask(observation: Buffer, signal: AbortSignal): Promise<Buffer> {
    await this.finish(signal, Infinity, (done) => {
      const stream = this.client.makeClientStreamRequest(pathOf("SendObservations"), raw, raw, done);
      for (let at = 0; at < observation.length; at += PART_BYTES) {
        const state = at + PART_BYTES >= observation.length ? END : at === 0 ? BEGIN : MIDDLE;
        const part = bytesField(2, observation.subarray(at, at + PART_BYTES));
        stream.write(Buffer.concat([Buffer.from([0x08, state]), part]));
      }
      return stream.end();
    });
    return dataOf(await this.unary("GetActions", Buffer.alloc(0), signal, Infinity));
  }

  close(): void {
    this.unbroken = false;
    this.client.close();
  }

  /** Read as a stream, which is the same on the wire, so that a second message ends the call at once. */
  private unary(method: string, message: Buffer, signal: AbortSignal, timeoutMs: number): Promise<Buffer> {
    const options = { deadline: Date.now() + timeoutMs };
    return this.finish(signal, timeoutMs, (done) => {
      const stream = this.client.makeServerStreamRequest(pathOf(method), raw, raw, message, options);
      let reply: Buffer | undefined;
      stream.on("data", (data: Buffer) => {
        if (reply) {
          done({ code: status.INTERNAL, details: "Too many replies to one call" });
          stream.cancel();
        }
        reply = data;
      });
      return stream.on("error", done).on("end", () => done(null, reply ?? Buffer.alloc(0)));
    });
  }

  private finish(
    signal: AbortSignal,
    timeoutMs: number,
    start: (done: Done) => { cancel(): void },
  ): Promise<Buffer> {
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const cancel = (): void => call.cancel();
      const call = start((error, reply) => {
        signal.removeEventListener("abort", cancel);
        if (error) reject(this.explain(error, timeoutMs));
        else resolve(reply as Buffer);
      });
      signal.addEventListener("abort", cancel);
    });
  }

  private explain({ code, details }: Failure, timeoutMs: number): Error {
    if (code === status.RESOURCE_EXHAUSTED && /larger than/.test(details)) return tooLarge(this.address);
    if (code === status.DEADLINE_EXCEEDED) return new PolicyLost(`no answer within ${timeoutMs} ms`);
    if (code === status.UNAVAILABLE || code === status.CANCELLED)
      return new PolicyLost(details.replace(/\.? Resolution note.*/s, ""));
    return new Error(`the server answered ${status[code]}: ${details}`);
  }
}
