import type { Child, Launch } from "./host.ts";
import type { Journal } from "./journal.ts";
import type { Edge, Life, Proof } from "./manifest.ts";

const MAX_REFUSALS = 8;

/** All that belongs to one process of a node. The next process gets a new one, and so inherits nothing. */
export class NodeLife {
  child: Child | null = null;
  pid: number | null = null;
  /** Its newest report, if that was valid. */
  proof: Proof | null = null;
  /** What its newest report lacked. */
  lacks = "";
  wasReady = false;
  awaitsPerson = false;
  exitedAtMs: number | null = null;
  endedInTime = true;
  readonly startedAtMs: number;
  private readonly journal: Journal;
  private readonly path: readonly (string | number)[];
  private readonly openEdges = new Map<string, number>();
  private readonly refusals = new Set<string>();

  constructor(journal: Journal, launch: Launch, proofs: readonly Proof[], atMs: number) {
    const life: Life = {
      lifecycleEpoch: launch.lifecycleEpoch,
      robotEpoch: launch.robotEpoch,
      startedAtMs: atMs,
      pid: null,
      process: null,
      edges: [],
      ready: null,
      refusals: [],
      failure: null,
      exit: null,
      record: null,
    };
    this.startedAtMs = atMs;
    this.journal = journal;
    this.path = journal.add(["nodes", launch.name, "lives"], life);
    for (const proof of proofs) this.openEdge(proof, atMs);
  }

  note<Key extends keyof Life>(key: Key, value: Life[Key]): void {
    this.journal.set([...this.path, key], value);
  }

  openEdge(proof: Proof, atMs: number): void {
    const edge: Edge = { ...proof, openedAtMs: atMs, closedAtMs: null };
    this.openEdges.set(proof.node, Number(this.journal.add([...this.path, "edges"], edge).at(-1)));
  }

  closeEdge(need: string, atMs: number): void {
    const index = this.openEdges.get(need);
    if (index !== undefined) this.journal.set([...this.path, "edges", index, "closedAtMs"], atMs);
    this.openEdges.delete(need);
  }

  closeEdges(atMs: number): void {
    for (const need of this.openEdges.keys()) this.closeEdge(need, atMs);
  }

  refuse(why: string, atMs: number): void {
    this.proof = null;
    this.lacks = why;
    // An age that grows is still the same reason.
    const kind = why.replace(/[\d.]+/g, "");
    if (this.refusals.has(kind) || this.refusals.size >= MAX_REFUSALS) return;
    this.refusals.add(kind);
    this.journal.add([...this.path, "refusals"], { atMs, why });
  }
}
