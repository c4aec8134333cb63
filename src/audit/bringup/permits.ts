import type { Permit } from "../../../actors/authority/permit.ts";
import type { BringupManifest, Life, PermitRecord } from "../../../actors/bringup/manifest.ts";
import type { CommandPacket, InputPacket } from "../../../actors/packets.ts";
import type { Findings } from "./result.ts";

/** One runtime's process. */
export interface Run {
  readonly node: string;
  readonly life: Life;
}

export function permitsFor({ permits }: BringupManifest, { node, life }: Run): PermitRecord[] {
  return permits.filter(({ snapshot }) =>
    snapshot.some((proof) => proof.node === node && proof.lifecycleEpoch === life.lifecycleEpoch),
  );
}

/** B4, and the runtime's side of B3: each lease in one record, against the permits in the manifest. */
export class Permits {
  leasedCommands = 0;
  private readonly issued: readonly PermitRecord[];
  private inForce: { readonly permit: Permit; readonly untilMs: number } | null = null;
  private awaitsPerson: boolean;

  constructor(
    private readonly manifest: BringupManifest,
    private readonly run: Run,
    private readonly findings: Findings,
  ) {
    this.issued = permitsFor(manifest, run);
    this.awaitsPerson = manifest.permits.some(({ issuedAtMs }) => issuedAtMs < run.life.startedAtMs);
  }

  input({ input, t }: InputPacket): void {
    if (input.type === "human" && ["resume", "takeover"].includes(input.request.action))
      this.awaitsPerson = false;
    if (input.type !== "permit") return;
    const { news } = input;
    if (news.kind === "granted") this.inForce = { permit: news.permit, untilMs: t + news.forMs };
    else this.lose();
  }

  command({ lease, offer, t, cycle }: CommandPacket): void {
    if (this.inForce && t > this.inForce.untilMs) this.lose();
    const id = lease ?? offer?.id;
    if (id === undefined) return;
    if (lease !== null) this.leasedCommands++;
    const what = (): string =>
      `Tick ${cycle} of ${this.run.node} (lifecycle epoch ${this.run.life.lifecycleEpoch}) has lease ${id}`;
    const objection = this.objection();
    if (objection) this.findings.broke("B4", `${what()} ${objection}.`);
    else if (this.awaitsPerson) this.findings.broke("B3", `${what()}, though no person had resumed.`);
  }

  private lose(): void {
    this.awaitsPerson ||= this.inForce !== null;
    this.inForce = null;
  }

  private objection(): string | null {
    if (!this.inForce) return "with no permit in force";
    const { bringup, configGeneration, robotEpoch, serial } = this.inForce.permit;
    const issued = this.issued.find((permit) => permit.serial === serial);
    if (bringup !== this.manifest.id) return "under a permit of another bring-up";
    if (configGeneration !== this.manifest.configGeneration) return "under another config generation";
    if (!issued) return `under permit ${serial}, which was never issued to that process`;
    return issued.robotEpoch === robotEpoch ? null : "under another robot epoch";
  }
}
