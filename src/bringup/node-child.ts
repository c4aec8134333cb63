import type { Child, ChildListener } from "../../actors/bringup/host.ts";
import type { ExitRecord } from "../../actors/bringup/manifest.ts";
import type { Probe } from "./probes/probe.ts";
import type { NodeProcess, ProcessExit, Processes, ProcessSpec, StopReport } from "./process/index.ts";

/** The supervisor's own channel to a process. */
export interface Channel {
  hear(message: unknown): void;
  /** Asks it to end. False if it did not in time. */
  askToEnd(): Promise<boolean>;
}

export interface NodeChildOptions {
  readonly spec: ProcessSpec;
  readonly once: boolean;
  readonly record: string | null;
  readonly probe?: Probe;
  readonly channel?: Channel;
}

function endOf(report: StopReport, heeded: boolean | null): Omit<ExitRecord, "atMs"> {
  const signals = { none: [], SIGTERM: ["SIGTERM"], SIGKILL: ["SIGTERM", "SIGKILL"] }[report.escalation];
  return {
    code: report.exit?.code ?? null,
    signal: report.exit?.signal ?? null,
    escalation: [
      ...(heeded === null ? [] : ["request"]),
      ...(report.hook === "none" ? [] : ["hook"]),
      ...signals,
    ],
    inTime: heeded !== false && report.hook !== "timed-out" && report.escalation !== "SIGKILL",
    leftBehind: report.descendants.map(({ pid }) => pid),
    survivors: report.leftBehind.map(({ pid }) => pid),
  };
}

/** One real process of a node, as the supervisor sees it. */
export class NodeChild implements Child {
  readonly process: NodeProcess;
  private readonly options: NodeChildOptions;
  private readonly identified: Promise<void>;
  private hasExited = false;

  constructor(processes: Processes, options: NodeChildOptions, listener: ChildListener) {
    this.options = options;
    this.process = processes.start(options.spec, {
      // Its own word must not open an edge while the probe still holds the server's one seat.
      ...(!options.probe && { onEvidence: listener.reported, onBadEvidence: listener.garbled }),
      onMessage: (message) => options.channel?.hear(message),
      onExit: (exit) => this.exited(exit, listener),
    });
    const { pid } = this.process;
    queueMicrotask(() => listener.started(pid, options.record));
    if (pid !== null) options.probe?.start({ pid, isReady: listener.isReady, onEvidence: listener.reported });
    this.identified = this.process.identity.then(listener.identified);
  }

  stop(onGone: (end: Omit<ExitRecord, "atMs">) => void): void {
    void this.end().then(onGone);
  }

  private exited(exit: ProcessExit, listener: ChildListener): void {
    const { once, probe } = this.options;
    this.hasExited = true;
    if (exit.error) listener.broke(`could not be started: ${exit.error.replace(/\.$/, "")}`);
    if (once && probe && exit.code === 0)
      void probe.finish().then((evidence) => {
        if (evidence) listener.reported(evidence);
        listener.exited(exit);
      });
    else listener.exited(exit);
  }

  private async end(): Promise<Omit<ExitRecord, "atMs">> {
    const { probe, channel } = this.options;
    probe?.stop();
    const heeded = channel && !this.hasExited ? await channel.askToEnd() : null;
    const [report] = await Promise.all([this.process.stop(), this.identified]);
    return endOf(report, heeded);
  }
}

/** Stands for a process that could not even be tried. */
export function unstarted(why: string, listener: ChildListener): Child {
  queueMicrotask(() => listener.broke(why));
  const end = { code: null, signal: null, escalation: [], inTime: true, leftBehind: [], survivors: [] };
  return { stop: (onGone) => queueMicrotask(() => onGone(end)) };
}
