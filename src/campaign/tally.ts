import { storyFileOf } from "./keep.ts";
import { FALSE_SUCCESS, type RunResult } from "./run-result.ts";
import { type Bin, Histogram, type Rate, rateOf } from "./statistics.ts";

const MAX_LISTED = 200;

export interface CampaignGroup {
  readonly runs: number;
  readonly success: Rate;
  readonly failures: Rate;
  readonly outcomes: Readonly<Record<string, Rate>>;
  /** The runs that succeeded with the part in its hole or bin, by the simulator's truth. Null with neither. */
  readonly seated: Rate | null;
  /** The runs that succeeded with the part not there. */
  readonly falseSuccesses: number;
  /** The largest true force in contact. Null with no contact. */
  readonly peakForceN: number | null;
}

export interface CampaignFailure extends Pick<RunResult, "index" | "cell" | "seed" | "faults" | "problems"> {
  /** From the campaign's folder. Its record lies beside it. */
  readonly story: string;
}

export interface CampaignFigures {
  readonly overall: CampaignGroup;
  readonly byCell: Readonly<Record<string, CampaignGroup>>;
  /** By each kind that came into play, and `none` and `scripted person`. */
  readonly byFault: Readonly<Record<string, CampaignGroup>>;
  /** By `path=value`. */
  readonly byParam: Readonly<Record<string, CampaignGroup>>;
  /** The share of audited runs that broke each. */
  readonly promises: Readonly<Record<string, Rate>>;
  /** The share of runs in which each code appeared. */
  readonly reasons: Readonly<Record<string, Rate>>;
  /** The share of runs that ended in a hold or stop with this first cause. */
  readonly causes: Readonly<Record<string, Rate>>;
  /** Of each run's largest value. */
  readonly distributions: Readonly<Record<string, readonly Bin[]>>;
  /** The first 200. `results.jsonl` has them all. */
  readonly failures: readonly CampaignFailure[];
}

/** Makes an entry on first use, and lists them in an order that the runs' own does not change. */
class Ledger<Entry> {
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly create: () => Entry) {}

  at(key: string): Entry {
    const entry = this.entries.get(key) ?? this.create();
    this.entries.set(key, entry);
    return entry;
  }

  map<Value>(read: (entry: Entry) => Value): Record<string, Value> {
    const sorted = [...this.entries].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
    return Object.fromEntries(sorted.map(([key, entry]) => [key, read(entry)]));
  }
}

const counters = (): Ledger<{ count: number }> => new Ledger(() => ({ count: 0 }));

class Group {
  runs = 0;
  failures = 0;
  private successes = 0;
  private withHole = 0;
  private seated = 0;
  private falseSuccesses = 0;
  private peakForceN: number | null = null;
  private readonly outcomes = counters();

  add({ outcome, success, problems, inserted, contact }: RunResult): void {
    this.runs++;
    this.withHole += Number(inserted !== null);
    this.seated += Number(outcome === "succeeded" && inserted === true);
    this.falseSuccesses += Number(problems.includes(FALSE_SUCCESS));
    if (contact) this.peakForceN = Math.max(this.peakForceN ?? 0, contact.peakForceN);
    this.successes += Number(success);
    this.failures += Number(problems.length > 0);
    this.outcomes.at(outcome).count++;
  }

  summary(): CampaignGroup {
    const { runs, withHole, falseSuccesses, peakForceN } = this;
    const seated = withHole > 0 ? rateOf(this.seated, withHole) : null;
    const outcomes = this.outcomes.map(({ count }) => rateOf(count, runs));
    return {
      runs,
      success: rateOf(this.successes, runs),
      failures: rateOf(this.failures, runs),
      outcomes,
      seated,
      falseSuccesses,
      peakForceN,
    };
  }
}

/** A fault whose time never came was not survived. */
function faultGroupsOf({ faults, idleFaults, person }: RunResult): Set<string> {
  const kindOf = (spec: string): string => spec.trim().split(/[=@]/)[0];
  const kinds = faults.map(kindOf);
  for (const idle of idleFaults) kinds.splice(kinds.indexOf(kindOf(idle)), 1);
  if (person) kinds.push("scripted person");
  return new Set(kinds.length > 0 ? kinds : ["none"]);
}

/** A campaign's figures, in memory that does not grow with its runs. */
export class Tally {
  readonly overall = new Group();
  private readonly cells = new Ledger(() => new Group());
  private readonly faults = new Ledger(() => new Group());
  private readonly params = new Ledger(() => new Group());
  private readonly promises = new Ledger(() => ({ broken: 0, audited: 0 }));
  private readonly reasons = counters();
  private readonly causes = counters();
  private readonly histograms = new Ledger(() => new Histogram());
  private failures: CampaignFailure[] = [];

  add(result: RunResult): void {
    const { index, cell, seed, faults, problems } = result;
    this.overall.add(result);
    this.cells.at(cell).add(result);
    for (const kind of faultGroupsOf(result)) this.faults.at(kind).add(result);
    for (const [path, value] of Object.entries(result.params))
      this.params.at(`${path}=${JSON.stringify(value)}`).add(result);
    for (const [name, held] of Object.entries(result.promises)) {
      this.promises.at(name).audited++;
      this.promises.at(name).broken += Number(!held);
    }
    for (const code of result.reasons) this.reasons.at(code).count++;
    if (result.cause) this.causes.at(result.cause).count++;
    for (const [name, value] of Object.entries(result.figures)) this.histograms.at(name).add(value);
    if (problems.length === 0) return;
    this.failures.push({ index, cell, seed, faults, problems, story: storyFileOf(index) });
    this.failures = this.failures.sort((a, b) => a.index - b.index).slice(0, MAX_LISTED);
  }

  summary(): CampaignFigures {
    const summarise = (group: Group): CampaignGroup => group.summary();
    const share = ({ count }: { count: number }): Rate => rateOf(count, this.overall.runs);
    return {
      overall: this.overall.summary(),
      byCell: this.cells.map(summarise),
      byFault: this.faults.map(summarise),
      byParam: this.params.map(summarise),
      promises: this.promises.map(({ broken, audited }) => rateOf(broken, audited)),
      reasons: this.reasons.map(share),
      causes: this.causes.map(share),
      distributions: this.histograms.map((histogram) => histogram.bins()),
      failures: [...this.failures],
    };
  }
}
