import type { Observable } from "rxjs";
import type { Cell } from "../../../actors/cell/cell.ts";
import { type CommandPacket, TOPICS } from "../../../actors/packets.ts";
import { createAuditor } from "../../audit/auditor.ts";
import type { Streams } from "../../runtime/host-view.ts";
import type { Summary } from "../../runtime/summary.ts";
import { demand } from "../case.ts";

/** How many equal positions show that velocity, acceleration and jerk are all zero. */
const REST_TICKS = 4;

/** What a driver has received. */
export class Receipts {
  private readonly latest: (readonly number[])[] = [];
  private isNew = false;

  get atRest(): boolean {
    return this.latest.every((position) => position.join() === this.latest[0].join());
  }

  add(position: readonly number[]): void {
    if (this.latest.push([...position]) > REST_TICKS) this.latest.shift();
    this.isNew = true;
  }

  /** The audit judges commands, so it speaks for the driver only if that got the same. */
  match(command: CommandPacket | null): void {
    const received = this.isNew ? this.latest.at(-1)?.join() : undefined;
    this.isNew = false;
    const sent = command?.sent.join();
    demand(received === sent, `The driver received ${received ?? "nothing"} for the command ${sent}.`);
  }
}

/** Audits a runtime as it runs. What it returns takes the summary, and throws if a promise was broken. */
export async function auditLive(
  runtime: Streams,
  cell: Cell,
  skill: string,
): Promise<(summary: Summary) => void> {
  const auditor = await createAuditor({
    cell,
    skill,
    seed: 0,
    clock: "virtual",
    receiveOnly: false,
    faults: [],
    policy: "",
  });
  for (const topic of TOPICS)
    (runtime[`${topic}s$`] as Observable<never>).subscribe((packet) => auditor.write(topic, packet));
  return (summary) => {
    const { promises } = auditor.finish({ complete: true, problem: null, summary });
    const broken = Object.entries(promises).flatMap(([name, { first }]) =>
      first ? `${name} was broken at ${first.t} ms: ${first.message}` : [],
    );
    demand(broken.length === 0, broken.join("\n"));
  };
}
