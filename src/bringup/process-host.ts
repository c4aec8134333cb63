import type { Supervision } from "../../actors/authority/permit.ts";
import type { Child, ChildListener, Host, Launch, NodeStatus } from "../../actors/bringup/host.ts";
import type { BringupManifest, Ending, PermitRecord } from "../../actors/bringup/manifest.ts";
import type { NodeSettings } from "../../actors/cell/bringup.ts";
import type { BringUpOptions } from "./api.ts";
import type { ManifestWriter } from "./manifest.ts";
import { NodeChild, unstarted } from "./node-child.ts";
import { Probe } from "./probes/probe.ts";
import { Processes, type ProcessSpec } from "./process/index.ts";
import { type Filled, logFileOf, type Programs } from "./programs.ts";
import { ReadMark } from "./read-mark.ts";
import { RuntimeLink } from "./runtime-link.ts";
import { monotonicMs } from "./runtime-node/messages.ts";
import { Runtimes, recordFolderOf } from "./runtimes.ts";
import type { Views } from "./views.ts";

/** If the supervisor is killed, the runtime gets this long to bring the robot to rest before any node is signalled. */
const ORPHAN_DELAY_MS = 500;

export interface HostParts {
  readonly options: BringUpOptions;
  readonly nodes: Readonly<Record<string, NodeSettings>>;
  readonly programs: Programs;
  readonly writer: ManifestWriter;
  readonly views: Views;
  onSealed(ending: Ending): void;
}

/** Gives the supervisor real processes, a real clock and files. */
export class ProcessHost implements Host {
  readonly runtimes: Runtimes;
  private readonly parts: HostParts;
  private readonly manifest: BringupManifest;
  private readonly processes = new Processes();
  private readonly readMark = new ReadMark(() => this.nowMs());

  constructor(parts: HostParts) {
    this.parts = parts;
    this.manifest = parts.writer.manifest;
    this.runtimes = new Runtimes(parts.options, parts.nodes);
  }

  nowMs(): number {
    return monotonicMs() - this.manifest.monotonicOriginMs;
  }

  readUpToMs(): number {
    return this.readMark.atMs;
  }

  /** Node runs timers before it reads pipes. Evidence that already waits in one is heard first. */
  after(delayMs: number, act: () => void): () => void {
    let turn: NodeJS.Immediate | undefined;
    const timer = setTimeout(() => {
      turn = setImmediate(act);
    }, delayMs);
    return () => {
      clearTimeout(timer);
      clearImmediate(turn);
    };
  }

  launch(launch: Launch, listener: ChildListener): Child {
    this.readMark.start();
    const node = this.parts.nodes[launch.name];
    const filled = this.parts.programs.of(launch.name, node, launch.evidence);
    const probe = node.probe && this.probeOf(filled, node, launch);
    if (filled.missing.length > 0)
      return unstarted(`could not be started: no evidence gives {${filled.missing[0]}}`, listener);
    const spec = this.specOf(filled, node, launch);
    if (node.role === "runtime") return this.launchRuntime(spec, launch, listener);
    return new NodeChild(this.processes, { spec, once: node.once, record: null, probe }, listener);
  }

  permit({ robotEpoch, serial }: PermitRecord, backedUntilMs: () => number): void {
    const { monotonicOriginMs } = this.manifest;
    this.runtimes.permit(this.supervisionOf(robotEpoch), serial, () => monotonicOriginMs + backedUntilMs());
  }

  revoke(node: string, why: string, interrupted: boolean): void {
    this.runtimes.revoke(node, why, interrupted);
  }

  awaitHold(onHeld: () => void): void {
    this.runtimes.live?.whenHeld(onHeld);
  }

  note(path: readonly (string | number)[], value: unknown): void {
    this.parts.writer.set(path, value);
  }

  showNode(status: NodeStatus): void {
    this.parts.views.showNode({ ...status, log: logFileOf(this.parts.options.out, status.name) });
  }

  showState(state: string, why: string): void {
    this.parts.views.showState({ state, why });
  }

  seal(ending: Ending): void {
    this.readMark.stop();
    void this.processes.close().then(() => this.parts.onSealed(ending));
  }

  private supervisionOf(robotEpoch: number): Supervision {
    return { bringup: this.manifest.id, configGeneration: this.manifest.configGeneration, robotEpoch };
  }

  private probeOf({ fill, program: { cwd } }: Filled, node: NodeSettings, { robotEpoch }: Launch): Probe {
    const { configGeneration } = this.manifest;
    return new Probe({ cell: this.parts.options.cell, node, fill, cwd, configGeneration, robotEpoch });
  }

  private specOf({ program }: Filled, node: NodeSettings, launch: Launch): ProcessSpec {
    return {
      ...program,
      env: {
        ...program.env,
        REINS_BRINGUP: this.manifest.id,
        REINS_NODE: launch.name,
        REINS_LIFECYCLE_EPOCH: String(launch.lifecycleEpoch),
        REINS_CONFIG_GENERATION: String(this.manifest.configGeneration),
        REINS_ROBOT_EPOCH: String(launch.robotEpoch),
      },
      logFile: logFileOf(this.parts.options.out, launch.name),
      graceMs: 1000 * node.stop.graceS,
      orphanDelayMs: ORPHAN_DELAY_MS,
    };
  }

  private launchRuntime(spec: ProcessSpec, launch: Launch, listener: ChildListener): Child {
    const { nodes, views } = this.parts;
    const channel = new RuntimeLink(listener, 1000 * nodes[launch.name].stop.graceS, views.showProgress);
    const options = { spec: { ...spec, ipc: true }, once: false, record: recordFolderOf(launch), channel };
    const child = new NodeChild(this.processes, options, listener);
    channel.process = child.process;
    this.runtimes.start(channel, launch, this.supervisionOf(launch.robotEpoch));
    return child;
  }
}
