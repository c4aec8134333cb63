import type { RequestPacket } from "../../actors/packets.ts";
import type { PolicyPort } from "../policy/link.ts";
import type { ToHost } from "./messages.ts";

/** The policy as the control thread sees it. Only a run in lockstep waits for it, and is told when to go on. */
export class HostPolicy implements PolicyPort {
  busy: Promise<void> | null = null;
  private calls = 0;
  private resume: (() => void) | null = null;

  constructor(private readonly post: (message: ToHost) => boolean) {}

  ask(request: RequestPacket): void {
    this.call({ type: "ask", request });
  }

  handshake(): void {
    this.call({ type: "handshake" });
  }

  settled(calls: number): void {
    if (calls !== this.calls) return;
    this.busy = null;
    this.resume?.();
  }

  private call(message: ToHost): void {
    if (!this.post(message)) return;
    this.calls++;
    this.busy ??= new Promise((resolve) => {
      this.resume = resolve;
    });
  }
}
