import type { Finding } from "../../machines/reasons.ts";
import type { Truth } from "../../machines/signals.ts";
import { Basin } from "../basin/basin.ts";
import { errorFrom } from "../basin/pose-error.ts";
import type { BaseSettings } from "../cell/base.ts";
import type { Cell } from "../cell/cell.ts";
import type { StatePacket } from "../packets.ts";
import { Job, type Work } from "../work.ts";

/** Judges each place where the base comes to rest, a slice a tick. A verdict lasts while the base stays there. */
export class BasinWatch {
  inBasin: Truth = "unknown";
  detail = "";
  readonly job = new Job();
  private readonly basins: ReadonlyMap<string, Basin>;
  private judged: { readonly station: string; readonly pose: readonly number[] } | null = null;

  constructor(
    cell: Cell,
    private readonly base: BaseSettings,
    stations: Iterable<string>,
    private readonly onMiss: (finding: Finding) => void,
  ) {
    this.basins = new Map([...stations].map((station) => [station, new Basin(cell, station)]));
  }

  update(station: string | undefined, { base: pose, baseStill }: StatePacket): void {
    if (pose && this.stillHolds(station, pose)) return;
    this.job.cancel();
    this.inBasin = "unknown";
    const basin = this.basins.get(station ?? "");
    this.judged = basin && pose && baseStill ? { station: basin.station, pose } : null;
    if (basin && this.judged) this.job.start(this.judge(basin, this.judged.pose));
  }

  private stillHolds(station: string | undefined, pose: readonly number[]): boolean {
    const { judged, base } = this;
    if (!judged || judged.station !== station) return false;
    const [dx, dy, dyaw] = errorFrom(judged.pose, pose);
    return Math.hypot(dx, dy) <= base.slipM && Math.abs(dyaw) <= base.slipRad;
  }

  private *judge(basin: Basin, pose: readonly number[]): Work<void> {
    const miss = yield* basin.judge(pose);
    this.inBasin = miss === null;
    if (!miss) return;
    this.detail = miss.message.replace(/\.$/, "");
    this.onMiss(miss);
  }
}
