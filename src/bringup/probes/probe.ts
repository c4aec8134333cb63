import { once } from "node:events";
import { connect } from "node:net";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Evidence } from "../../../actors/bringup/evidence.ts";
import { PROBE_KINDS, type ProbeSettings } from "../../../actors/cell/bringup.ts";
import { messageOf } from "../../errors.ts";
import { placeOf, type ServerKind } from "./address.ts";
import { askExecutor } from "./executor.ts";
import { watchFile } from "./file.ts";
import { askHttp } from "./http.ts";
import type { Look, ProbeOptions } from "./look.ts";
import { askPolicy } from "./policy.ts";
import { watchPort } from "./port-owner.ts";

export type { ProbeOptions } from "./look.ts";

const LOOKS_PER_LIFETIME = 4;
/** While a node starts, a pause is this share of the wait so far, so it adds little to the critical path. */
const PAUSE_SHARE = 0.02;
const LEAST_PAUSE_MS = 15;
/** A handshake costs the server something, so one that led nowhere is not repeated at once. */
const HANDSHAKE_GAP_MS = 250;

export interface Probed {
  readonly pid: number;
  /** Whether the node's evidence has been accepted, so that others may be using it. */
  isReady(): boolean;
  /** While the node is not ready, a failed attempt comes as `{ problem }`. After that it is silence. */
  onEvidence(evidence: Evidence): void;
}

async function knock(host: string, port: number, signal: AbortSignal): Promise<void> {
  const socket = connect({ host, port }).on("error", () => undefined);
  await once(socket, "connect", { signal })
    .catch(() => Promise.reject(new Error(`it to listen on port ${port}`)))
    .finally(() => socket.destroy());
}

/** Gathers evidence for one process that reports none. Make it before the process starts. */
export class Probe {
  private readonly settings: ProbeSettings;
  private readonly kind: (typeof PROBE_KINDS)[number];
  private readonly target: string;
  private readonly file: Look | null;
  private readonly stopped = new AbortController();
  private attempt = new AbortController();

  constructor(private readonly options: ProbeOptions) {
    const { node, fill, cwd } = options;
    this.settings = node.probe as ProbeSettings;
    this.kind = PROBE_KINDS.find((kind) => this.settings[kind] !== undefined) ?? "file";
    this.target = fill(this.settings[this.kind] ?? "");
    this.file = this.kind === "file" ? watchFile(resolve(cwd, this.target), node) : null;
  }

  /** Looks again and again, until `stop`. */
  start(probed: Probed): void {
    const { kind, file } = this;
    void this.repeat(file ?? this.watchServer(kind as ServerKind, probed), probed);
  }

  /** For a step that has just exited: stops, and gives what its file says now. Null for another kind of probe. */
  async finish(): Promise<Evidence | null> {
    this.stop();
    return this.file && this.look(this.file).catch((error) => ({ problem: messageOf(error) }));
  }

  /** No evidence comes after this. */
  stop(): void {
    this.stopped.abort();
    this.attempt.abort();
  }

  private async repeat(look: Look, { isReady, onEvidence }: Probed): Promise<void> {
    const { signal } = this.stopped;
    const startedMs = performance.now();
    const everyMs = this.options.node.evidence.maxAgeMs / LOOKS_PER_LIFETIME;
    while (!signal.aborted) {
      const evidence = await this.look(look).catch((error) =>
        isReady() ? null : { problem: messageOf(error) },
      );
      if (evidence && !signal.aborted) onEvidence(evidence);
      const startingMs = Math.max(LEAST_PAUSE_MS, PAUSE_SHARE * (performance.now() - startedMs));
      await sleep(isReady() ? everyMs : Math.min(everyMs, startingMs), null, { signal }).catch(() => null);
    }
  }

  private async look(look: Look): Promise<Evidence | null> {
    const { node, configGeneration } = this.options;
    // A policy may load its model in the handshake, and compile it in the first inference.
    const { timeoutMs = this.kind === "policy" ? 1000 * node.startTimeoutS : 5000 } = this.settings;
    const attempt = new AbortController();
    this.attempt = attempt;
    const timer = setTimeout(() => attempt.abort(new Error(`no answer within ${timeoutMs} ms`)), timeoutMs);
    const evidence = await look(attempt.signal).finally(() => clearTimeout(timer));
    // The process was started under this generation, unless it says otherwise.
    return evidence && { configGeneration, ...evidence };
  }

  private watchServer(kind: ServerKind, { pid, isReady }: Probed): Look {
    const place = placeOf(kind, this.target);
    if (typeof place === "string") return () => Promise.reject(new Error(`a good probe.${kind}: ${place}`));
    const { url, host, port } = place;
    const isListening = this.settings.anyOwner
      ? (signal: AbortSignal) => knock(host, port, signal)
      : watchPort(port, pid);
    const ask = kind === "http" ? (signal: AbortSignal) => askHttp(url, signal) : this.greetOnce(isReady);
    return async (signal) => {
      await isListening(signal);
      const evidence = await ask(signal);
      // The port may have changed hands meanwhile.
      if (!this.settings.anyOwner) await isListening(signal);
      return evidence;
    };
  }

  /** A server that is in use is not spoken to again: its answer stands while the same socket listens. */
  private greetOnce(isReady: () => boolean): Look {
    const ask = this.kind === "policy" ? askPolicy : askExecutor;
    let answer: Evidence | null = null;
    let nextAtMs = 0;
    return async (signal) => {
      if (isReady()) return answer;
      if (performance.now() < nextAtMs) return null;
      answer = await ask(this.target, this.options, signal).finally(() => {
        nextAtMs = performance.now() + HANDSHAKE_GAP_MS;
      });
      return answer;
    };
  }
}
