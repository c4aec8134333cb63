import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { blankRecord } from "../../actors/bringup/journal.ts";
import type { BringupManifest, Ending } from "../../actors/bringup/manifest.ts";
import { Supervisor } from "../../actors/bringup/supervisor.ts";
import type { NodeSettings } from "../../actors/cell/bringup.ts";
import type { Cell } from "../../actors/cell/cell.ts";
import type { HumanRequest } from "../../actors/inputs.ts";
import { InputError, messageOf } from "../errors.ts";
import { checkCellAndSkill, checkKeys } from "../runtime/options.ts";
import { personFor } from "../runtime/person.ts";
import { SUMMARY_FILE, type Summary } from "../runtime/summary.ts";
import { hashOf } from "../trial/tuple.ts";
import type { BringUp, BringUpOptions, BringUpResult } from "./api.ts";
import { MANIFEST_FILE, ManifestWriter } from "./manifest.ts";
import { policyContractOf } from "./policy-contract.ts";
import { ProcessHost } from "./process-host.ts";
import { Programs } from "./programs.ts";
import { monotonicMs } from "./runtime-node/messages.ts";
import { Views } from "./views.ts";

type Nodes = Readonly<Record<string, NodeSettings>>;

function nodesOf(options: BringUpOptions): Nodes {
  const { cell, out } = options;
  checkKeys(options, ["cell", "cellFile", "out", "attended"]);
  checkCellAndSkill(cell, undefined);
  if (typeof out !== "string" || out === "")
    throw new InputError("`out` is no folder. Give the path of a new one.");
  if (!cell.bringup)
    throw new InputError(`Cell "${cell.name}" has no \`bringup\`. Add its nodes, or use \`reins run\`.`);
  const taken = [MANIFEST_FILE, SUMMARY_FILE, "record.mcap"].map((file) => join(out, file)).find(existsSync);
  if (taken)
    throw new InputError(
      `${taken} already exists, and a bring-up never overwrites a run. Choose a new folder.`,
    );
  return cell.bringup.nodes;
}

function blankManifest(cell: Cell, nodes: Nodes): BringupManifest {
  return {
    version: 1,
    id: randomUUID(),
    cell: cell.name,
    graphHash: hashOf(nodes),
    configGeneration: generationOf(cell),
    startedAt: new Date().toISOString(),
    monotonicOriginMs: monotonicMs(),
    supervisorPid: process.pid,
    robotEpoch: 1,
    transitions: [],
    nodes: Object.fromEntries(Object.entries(nodes).map(([name, node]) => [name, blankRecord(name, node)])),
    permits: [],
    gaps: [],
    promotionBlocked: null,
    shutdown: [],
    ending: null,
    seal: null,
  };
}

/** Any change to the cell is a new generation. 31 bits fit the whole numbers of any language. */
const generationOf = (cell: Cell): number => Number.parseInt(cell.hash.slice(0, 8), 16) >>> 1;

function openManifest(
  out: string,
  manifest: BringupManifest,
  onError: (why: string) => void,
): ManifestWriter {
  try {
    mkdirSync(join(out, "logs"), { recursive: true });
    return new ManifestWriter(out, manifest, onError);
  } catch (error) {
    throw new InputError(
      `${out}: cannot write a manifest there (${messageOf(error)}). Choose a new folder that you may write to.`,
    );
  }
}

function resultOf(
  { manifest, file }: ManifestWriter,
  ending: Ending,
  summary: Summary | null,
): BringUpResult {
  const { id, robotEpoch, promotionBlocked, permits } = manifest;
  const nodes = Object.values(manifest.nodes);
  const hasTask = nodes.some(({ role }) => role === "runtime");
  return {
    ok: ending.kind === "finished" && (!hasTask || summary?.outcome === "succeeded"),
    summary,
    bringup: {
      ...ending,
      id,
      manifest: file,
      robotEpoch,
      restarts: nodes.reduce((sum, { restarts }) => sum + restarts, 0),
      readyAfterMs: permits.length > 0 ? permits[0].issuedAtMs - manifest.transitions[0].atMs : null,
      promotionBlocked,
    },
  };
}

class RunningBringUp implements BringUp {
  private readonly views = new Views();
  readonly nodes$ = this.views.nodes$;
  readonly state$ = this.views.state$;
  readonly progress = this.views.progress;
  readonly human: BringUp["human"];
  private readonly host: ProcessHost;
  private readonly supervisor: Supervisor;
  private readonly result: Promise<BringUpResult>;
  private writeFailure: Ending | null = null;

  constructor(options: BringUpOptions, nodes: Nodes, programs: Programs) {
    const { cell, out, attended = false } = options;
    const writer = openManifest(out, blankManifest(cell, nodes), (why) => {
      this.writeFailure ??= { kind: "failed", why };
      this.supervisor.end(this.writeFailure);
    });
    let onSealed = (_: Ending): void => {};
    this.result = new Promise<Ending>((resolve) => {
      onSealed = resolve;
    }).then((ending) => {
      writer.seal();
      this.views.complete();
      return resultOf(writer, this.writeFailure ?? ending, this.host.runtimes.summary);
    });
    this.host = new ProcessHost({ options, nodes, programs, writer, views: this.views, onSealed });
    const { configGeneration } = writer.manifest;
    this.supervisor = new Supervisor(
      { nodes, attended, configGeneration, ...policyContractOf(cell) },
      this.host,
    );
    this.human = personFor({ cell }, (request) => this.ask(request));
  }

  async run(options: { readonly signal?: AbortSignal } = {}): Promise<BringUpResult> {
    checkKeys(options, ["signal"]);
    const { signal } = options;
    const interrupt = (): void =>
      this.supervisor.end({ kind: "interrupted", why: "The bring-up was interrupted." });
    if (signal?.aborted) interrupt();
    signal?.addEventListener("abort", interrupt);
    this.supervisor.start();
    return this.result.finally(() => signal?.removeEventListener("abort", interrupt));
  }

  close(): Promise<BringUpResult> {
    this.supervisor.end({ kind: "interrupted", why: "The bring-up was closed." });
    return this.result;
  }

  private ask(request: HumanRequest): void {
    const state = this.views.stateNow;
    if (request.action === "abort" && state !== "PERMITTED")
      this.supervisor.end({ kind: "failed", why: "A person aborted the bring-up." });
    else if (request.action === "resume" && state !== "PERMITTED" && state !== "STARTING")
      this.supervisor.resume();
    else this.host.runtimes.ask(request);
  }
}

/**
 * Checks a cell's programs and ports, and opens the manifest. Nothing starts before `run`.
 * @throws InputError that names a missing executable, a port in use or a folder that is taken.
 */
export async function bringUp(given: BringUpOptions): Promise<BringUp> {
  const nodes = nodesOf(given);
  const options = { ...given, out: resolve(given.out) };
  const programs = new Programs(options);
  await programs.check(nodes);
  return new RunningBringUp(options, nodes, programs);
}
