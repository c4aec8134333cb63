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
