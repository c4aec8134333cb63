import { join } from "node:path";
import type { Supervision } from "../../actors/authority/permit.ts";
import { isCritical } from "../../actors/bringup/failure-rules.ts";
import type { Launch } from "../../actors/bringup/host.ts";
import type { NodeSettings, Role } from "../../actors/cell/bringup.ts";
import type { HumanRequest } from "../../actors/inputs.ts";
import type { Summary } from "../runtime/summary.ts";
import type { BringUpOptions } from "./api.ts";
import type { RuntimeLink } from "./runtime-link.ts";
import type { Start } from "./runtime-node/messages.ts";

const PERMIT_LIFE_MS = { least: 250, most: 2000 };
const REPORTS_PER_AGE = 4;

/** The first is the folder itself, so that the commands that take a run take a bring-up. */
export const recordFolderOf = ({ lifecycleEpoch }: Launch): string =>
  lifecycleEpoch === 1 ? "." : `run-${lifecycleEpoch}`;

/** The runtime's processes of one bring-up, one after another, and what must pass from each to the next. */
export class Runtimes {
  private readonly options: BringUpOptions;
  private readonly nodes: Readonly<Record<string, NodeSettings>>;
  private readonly links: RuntimeLink[] = [];
  private readonly permitLifeMs: number;
  private heldFor: Start["heldFor"] = null;
  private isHeldByPerson = false;

  constructor(options: BringUpOptions, nodes: Readonly<Record<string, NodeSettings>>) {
    this.options = options;
    this.nodes = nodes;
    const agesMs = Object.values(nodes).flatMap((node) => (isCritical(node) ? node.evidence.maxAgeMs : []));
    this.permitLifeMs = Math.max(PERMIT_LIFE_MS.least, Math.min(PERMIT_LIFE_MS.most, ...agesMs));
  }

  get live(): RuntimeLink | undefined {
    return this.links.at(-1);
  }

  get summary(): Summary | null {
    const link =
      this.links.findLast(({ hadPermit }) => hadPermit) ?? this.links.findLast(({ summary }) => summary);
    return link?.summary ?? null;
  }

  start(link: RuntimeLink, launch: Launch, supervision: Supervision): void {
    const { cell, out, attended = false } = this.options;
    this.links.push(link);
    link.send({
      type: "start",
      cell,
      supervision,
      robot: this.endpointOf("bridge", launch) ?? "",
      policy: this.endpointOf("policy", launch),
      record: join(out, recordFolderOf(launch)),
      attended,
      reportEveryMs: this.nodes[launch.name].evidence.maxAgeMs / REPORTS_PER_AGE,
      heldFor: this.heldFor,
    });
    if (this.isHeldByPerson) this.ask({ action: "hold" });
  }

  permit(supervision: Supervision, serial: number, backedUntilMs: () => number): void {
    this.live?.permit({ ...supervision, serial }, this.permitLifeMs, backedUntilMs);
    // Only a person's resume leads to a later permit.
    if (this.heldFor) this.ask({ action: "resume" });
  }

  revoke(node: string, why: string, interrupted: boolean): void {
    this.live?.revoke(node, why, interrupted);
    this.heldFor = { node, why };
  }

  /** A hold is kept for a runtime that has yet to start. */
  ask(request: HumanRequest): void {
    if (request.action === "hold" || request.action === "takeover") this.isHeldByPerson = true;
    if (request.action === "resume" || request.action === "handback") this.isHeldByPerson = false;
    this.live?.send({ type: "human", request });
  }

  /** Of the first node with that role among those that the runtime needs. */
  private endpointOf(role: Role, { name, evidence }: Launch): string | null {
    const need = this.nodes[name].needs.find((each) => this.nodes[each].role === role);
    return need ? String(evidence[need]?.endpoint) : null;
  }
}
