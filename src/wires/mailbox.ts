import { PolicyLost } from "../policy/policy.ts";

const TLS_ADVICE: readonly (readonly [RegExp, string])[] = [
  [
    /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/,
    "its certificate is not trusted. If it is yours, set NODE_EXTRA_CA_CERTS to its authority's PEM file",
  ],
  [/CERT_ALTNAME_INVALID/, "its certificate is for another host. Put the certificate's name in the URL"],
  [/^EPROTO$|SSL_WRONG_VERSION/, "it does not speak TLS. Use ws://, or the port that has TLS"],
];

/** A failed socket, in the user's words. */
export function lost(error: Error & { code?: unknown }): PolicyLost {
  if (error.code === "ECONNREFUSED") return new PolicyLost("the connection was refused (ECONNREFUSED)");
  const advice = TLS_ADVICE.find(([code]) => code.test(String(error.code)))?.[1];
  if (advice) return new PolicyLost(`${advice} (${error.code})`);
  return new PolicyLost(error.message || String(error.code));
}

export function closedByServer(): PolicyLost {
  return new PolicyLost("the server closed the connection");
}

/**
 * Pairs each request on one socket with its reply. After any failure the socket is destroyed, so that a late or
 * surplus reply can never pass for the answer to a newer observation.
 */
export class Mailbox {
  private waiting: { resolve(message: Buffer): void; reject(error: unknown): void } | null = null;
  private failure: Error | null = null;

  constructor(private readonly destroy: () => void) {}

  async next(signal: AbortSignal): Promise<Buffer> {
    if (this.failure) throw this.failure;
    const giveUp = (): void => this.fail(new PolicyLost("an earlier call was given up"));
    signal.addEventListener("abort", giveUp);
    return new Promise<Buffer>((resolve, reject) => {
      this.waiting = { resolve, reject };
    }).finally(() => signal.removeEventListener("abort", giveUp));
  }

  put(message: Buffer): void {
    const { waiting } = this;
    this.waiting = null;
    if (waiting) waiting.resolve(message);
    else this.fail(new Error("it sent a reply that was not asked for"));
  }

  fail(error: Error = new PolicyLost("the connection is closed")): void {
    if (this.failure) return;
    this.failure = error;
    this.waiting?.reject(error);
    this.waiting = null;
    this.destroy();
  }
}
