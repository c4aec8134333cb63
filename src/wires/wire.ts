import type { Cell } from "../../actors/cell/cell.ts";
import type { Observation, Policy } from "../policy/policy.ts";
import type { Address } from "./address.ts";
import type { NdArray } from "./codecs/arrays.ts";

/** One kind of server's encoding and socket. Timeouts and retries are the link's and the proposer's. */
export interface Wire extends Required<Pick<Policy, "connect" | "infer">>, Pick<Policy, "reset"> {
  close(): void | Promise<void>;
  /** Whether the server has said that it answers requests for poses. */
  readonly offersPoses?: boolean;
}

export type OpenWire = (address: Address, cell: Cell) => Wire;

export const MB = 2 ** 20;

export const FRAMES_ADVICE =
  "The built-in simulator has no images. Declare `cameras` in the cell, and give frames from a simulator that renders (`reins-bridge gym`) or a robot's cameras, with `--robot`. Or from files (`reins check --frame`), or from a host (`pushFrame`).";

export const BRIDGE_ADVICE = "A robot's bridge goes in `--robot` (`robotAt`), not in `--policy`";

/** For an HTTP status in place of the wire's own answer. A bridge gives each of these to a policy's client. */
export function statusProblem(status: number): string {
  const problem = `it answered with HTTP status ${status}`;
  if (status === 401 || status === 403)
    return `${problem}, so check the key, the host and the port. ${BRIDGE_ADVICE}`;
  if (![400, 404, 426].includes(status)) return problem;
  return `${problem}, so check the scheme, the port and the path. ${BRIDGE_ADVICE}`;
}

export function tooLarge({ maxReplyBytes }: Address): Error {
  return new Error(`its reply is too large: the limit is ${maxReplyBytes / MB} MB (policy.maxReplyMb)`);
}

/** The state's vectors as float32 arrays. */
export function vectorsOf(observation: Observation): [string, NdArray][] {
  return Object.entries(observation.vectors).map(([key, values]) => [
    key,
    { data: Float32Array.from(values), shape: [values.length] },
  ]);
}

/** The keys for real-time chunking, which are the same on every wire. */
export function committedOf({ committed }: Observation, encode: (array: NdArray) => unknown): object {
  if (!committed) return {};
  const { actions, delaySteps } = committed;
  const shape = [actions.length, actions[0]?.length ?? 0];
  return {
    committed_actions: encode({ data: Float32Array.from(actions.flat()), shape }),
    delay_steps: delaySteps,
  };
}
