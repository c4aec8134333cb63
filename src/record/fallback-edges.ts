import type { TransitionPacket } from "../../actors/packets.ts";
import { RESPONSES, type Response } from "../../machines/reasons.ts";

const isResponse = (state: string): state is Response => Object.hasOwn(RESPONSES, state);

/** The response that fallback starts with this transition, if it does. */
export function responseEntered({ machine, from, to }: TransitionPacket): Response | null {
  return machine === "fallback" && from !== to && isResponse(to) ? to : null;
}

export function isRecovery({ machine, from, to }: TransitionPacket): boolean {
  return machine === "fallback" && isResponse(from) && to === "VALIDATE";
}
