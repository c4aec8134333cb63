import type { BringupManifest, Life, PermitRecord, Proof } from "../../../actors/bringup/manifest.ts";
import { faultyField, unequalField } from "./evidence.ts";
import type { Findings } from "./result.ts";

/** The clock is read anew for each entry, so what one event causes is written a moment after it. */
const SAME_EVENT_MS = 250;
const CLOSED = ["FAILING", "RECYCLING", "BACKING_OFF", "WAITING", "STOPPING", "STOPPED", "FAILED"];

/** B1, B2 and the supervisor's side of B3: all that the manifest says was opened, against its evidence. */
export class Openings {
  constructor(
    private readonly manifest: BringupManifest,
    private readonly joints: readonly string[] | null,
    private readonly findings: Findings,
  ) {}

  check(): void {
    const { nodes, permits } = this.manifest;
    for (const [name, { lives }] of Object.entries(nodes))
      for (const life of lives) this.checkLife(name, life);
    for (const [at, permit] of permits.entries()) {
      this.checkSnapshot(permit);
      if (at > 0) this.checkPerson(permits[at - 1], permit);
    }
  }

  private checkLife(name: string, life: Life): void {
    const node = this.manifest.nodes[name];
    const broke = (what: string): void =>
      this.findings.broke("B1", `${name} (lifecycle epoch ${life.lifecycleEpoch}) ${what}.`);
    for (const need of node.needs) {
      const edge = life.edges.find((each) => each.node === need);
      const objection = edge ? this.objectionTo(edge, life.startedAtMs) : `no evidence of ${need}`;
      if (objection) broke(`was started on ${objection}`);
    }
    for (const edge of life.edges) {
      const objection = edge.openedAtMs !== life.startedAtMs && this.objectionTo(edge, edge.openedAtMs);
      if (objection) broke(`had an edge opened on ${objection}`);
      if (this.outlives(edge.closedAtMs, edge)) broke(`kept its edge after ${edge.node} had failed`);
    }
    const witness = { manifest: this.manifest, node, life, joints: this.joints };
    const field = life.ready && faultyField(witness, life.ready.evidence, false);
    if (field) broke(`was made ready with a wrong ${field}`);
  }

  private checkSnapshot({ serial, snapshot, issuedAtMs, revoked, ...permit }: PermitRecord): void {
    const broke = (what: string): void => this.findings.broke("B2", `Permit ${serial} ${what}.`);
    const epochs = new Map(snapshot.map(({ node, lifecycleEpoch }) => [node, lifecycleEpoch]));
    const reports = new Map(snapshot.map(({ node, evidence }) => [node, evidence]));
    if (permit.configGeneration !== this.manifest.configGeneration) broke("is of another config generation");
    for (const name of this.criticalNodes()) if (!epochs.has(name)) broke(`has no evidence of ${name}`);
    for (const proof of snapshot) {
      const [objection, life] = [this.objectionTo(proof, issuedAtMs), this.lifeOf(proof)];
      if (objection || !life) {
        broke(`was issued on ${objection}`);
        continue;
      }
      // An edge to a recorder opens again, for its next process.
      const edges = life.edges.filter(({ openedAtMs }) => openedAtMs <= issuedAtMs);
      const newest = new Map(edges.map((edge) => [edge.node, edge.lifecycleEpoch]));
      const outdated = [...newest.keys()].find(
        (need) => epochs.has(need) && epochs.get(need) !== newest.get(need),
      );
      const unequal = unequalField(this.manifest.nodes[proof.node], proof.evidence, reports);
      if (life.robotEpoch !== permit.robotEpoch) broke(`has ${proof.node} from another robot epoch`);
      if (outdated) broke(`has ${proof.node} started on another process of ${outdated}`);
      if (unequal) broke(`was issued on a mismatched ${unequal} of ${proof.node}`);
      if (this.outlives(revoked?.atMs ?? null, proof))
        broke(`stayed in force after ${proof.node} had failed`);
    }
  }

  private checkPerson({ revoked }: PermitRecord, { serial, issuedAtMs }: PermitRecord): void {
    const isResumed = this.manifest.transitions.some(
      ({ to, atMs }) => to === "RESUMING" && atMs >= (revoked?.atMs ?? Infinity) && atMs <= issuedAtMs,
    );
    if (!isResumed) this.findings.broke("B3", `Permit ${serial} was issued though no person had resumed.`);
  }

  private criticalNodes(): string[] {
    return Object.entries(this.manifest.nodes)
      .filter(([, { role, onFailure }]) =>
        role === "recorder" ? onFailure === "stop" : role !== "dashboard",
      )
      .map(([name]) => name);
  }

  private lifeOf({ node, lifecycleEpoch }: Proof): Life | undefined {
    return this.manifest.nodes[node]?.lives.find((life) => life.lifecycleEpoch === lifecycleEpoch);
  }

  /** Whether what rested on a proof stayed open after its node's failure. */
  private outlives(closedAtMs: number | null, proof: Proof): boolean {
    const failure = this.lifeOf(proof)?.failure;
    // A supervisor that was killed may have had no time to write both.
    const endMs = closedAtMs ?? (this.manifest.seal === null ? -Infinity : Infinity);
    return !!failure && endMs > failure.atMs + SAME_EVENT_MS;
  }

  private objectionTo(proof: Proof, atMs: number): string | null {
    const { manifest, joints } = this;
    const [node, life, name] = [manifest.nodes[proof.node], this.lifeOf(proof), proof.node];
    if (!life?.ready || life.ready.heardAtMs > atMs) return `${name}, which was not ready`;
    if (proof.heardAtMs < life.startedAtMs || proof.heardAtMs > atMs)
      return `evidence that this process of ${name} had not given`;
    if (life.failure && life.failure.atMs < atMs) return `${name}, which had failed`;
    if (node.lives.some(({ startedAtMs }) => startedAtMs > life.startedAtMs && startedAtMs < atMs))
      return `evidence of an earlier process of ${name}`;
    const state = node.transitions.findLast((transition) => transition.atMs < atMs)?.to ?? "";
    if (CLOSED.includes(state)) return `${name}, which was ${state}`;
    const exit = life.exit && life.exit.atMs <= atMs ? life.exit : null;
    if (node.once ? exit?.code !== 0 : exit)
      return `${name}, which ${node.once ? "had not ended well" : "had exited"}`;
    const expiresAtMs = Math.min(proof.expiresAtMs ?? Infinity, proof.heardAtMs + node.evidence.maxAgeMs);
    if (!node.once && atMs > expiresAtMs) return `expired evidence of ${name}`;
    const field = faultyField({ manifest, node, life, joints }, proof.evidence, true);
    return field ? `a wrong ${field} of ${name}` : null;
  }
}
