import type { Serializable } from "node:child_process";
import type { Readable } from "node:stream";
import { within } from "../../within.ts";
import { type Census, signalMember } from "./census.ts";
import { DEFAULT_GRACE_MS, endFamily } from "./end-family.ts";
import { EvidencePipe } from "./evidence-pipe.ts";
import { identify } from "./identity.ts";
import { type Launched, launch } from "./launch.ts";
import { boundLog } from "./log-file.ts";
import { HAS_PROC } from "./proc.ts";
import type { Reaper } from "./reaper.ts";
import type {
  NodeProcess,
  ProcessExit,
  ProcessIdentity,
  ProcessListeners,
  ProcessSpec,
  StopReport,
} from "./types.ts";

const EVIDENCE_FD = 3;

export interface Household {
  readonly family: string;
  readonly markVariable: string;
  readonly census: Census;
  readonly reaper: Reaper;
  onStopped(): void;
}

/** One process of a node, with all that descends from it or from its stop hook. */
export class Running implements NodeProcess {
  readonly pid: number | null;
  readonly identity: Promise<ProcessIdentity>;
  readonly exited: Promise<ProcessExit>;
  private readonly launched: Launched;
  private readonly graceMs: number;
  private readonly endLog?: () => Promise<void>;
  private hasExited = false;
  private stopping: Promise<StopReport> | null = null;

  constructor(
    private readonly spec: ProcessSpec,
    listeners: ProcessListeners,
    private readonly house: Household,
  ) {
    this.graceMs = spec.graceMs ?? DEFAULT_GRACE_MS;
    const env = { ...process.env, ...spec.env, REINS_EVIDENCE_FD: String(EVIDENCE_FD) };
    this.chargeReaper();
    this.launched = this.launch(spec, env, spec.ipc ? ["pipe", "ipc"] : ["pipe"]);
    const { child, leader, executable } = this.launched;
    this.pid = child?.pid ?? null;
    const startTicks = HAS_PROC && leader ? leader.startTicks : null;
    this.identity = identify({ pid: this.pid, startTicks, executable, command: spec.command, env });
    if (child) this.endLog = boundLog(spec.logFile, spec.maxLogBytes);
    this.exited = this.listen(listeners);
  }

  send(message: Serializable): void {
    const { child } = this.launched;
    if (child?.connected) child.send(message, () => {});
  }

  stop(): Promise<StopReport> {
    this.stopping ??= this.end();
    return this.stopping;
  }

  private launch(spec: ProcessSpec, env: NodeJS.ProcessEnv, channels: ("pipe" | "ipc")[]): Launched {
    const { family, markVariable, census } = this.house;
    const launched = launch(spec, { ...env, [markVariable]: family }, channels);
    if (launched.leader) census.adopt(family, { ...launched.leader, isChild: true });
    this.chargeReaper();
    return launched;
  }

  private chargeReaper(): void {
    const { family, census, reaper } = this.house;
    reaper.charge({
      family,
      members: census.known(family),
      graceMs: this.graceMs,
      delayMs: this.spec.orphanDelayMs,
    });
  }

  private async listen(listeners: ProcessListeners): Promise<ProcessExit> {
    const { child, exited } = this.launched;
    const evidence = child && new EvidencePipe(child.stdio[EVIDENCE_FD] as Readable, listeners);
    child?.on("message", (message) => this.hasExited || listeners.onMessage?.(message));
    const exit = await exited;
    await evidence?.close();
    this.hasExited = true;
    listeners.onExit?.(exit);
    void this.countOrphans();
    return exit;
  }

  /** Done at the exit, while the pid still names their session and nobody else's. */
  private async countOrphans(): Promise<void> {
    await this.house.census.update();
    if (!this.stopping) this.chargeReaper();
  }

  private async runHook(): Promise<StopReport["hook"]> {
    const { spec } = this;
    if (!spec.stopHook) return "none";
    // Before the hook can orphan them, descendants still show by their parents.
    await this.house.census.update();
    const { child, leader } = this.launched;
    if (!leader || child?.exitCode !== null || child.signalCode !== null) return "none";
    const env = { ...process.env, ...spec.env, REINS_PID: String(this.pid) };
    // A frozen process could not answer its hook.
    signalMember(leader, "SIGCONT");
    const { exited } = this.launch({ ...spec, command: spec.stopHook }, env, []);
    return within(exited, new AbortController(), this.graceMs).then(
      ({ code }) => (code === 0 ? "done" : "failed"),
      () => "timed-out",
    );
  }

  private async end(): Promise<StopReport> {
    const { family, census, reaper, onStopped } = this.house;
    const { pid, graceMs, exited } = this;
    const hook = await this.runHook();
    const ending = await endFamily(census, { name: family, graceMs, leaderPid: pid, exited });
    const isLeft = ending.leftBehind.some((left) => Math.abs(left.pid) === pid);
    const exit = isLeft ? null : await exited;
    const { child } = this.launched;
    if (child?.connected) child.disconnect();
    await this.endLog?.();
    census.forget(family);
    reaper.release(family);
    onStopped();
    return { hook, exit, ...ending };
  }
}
