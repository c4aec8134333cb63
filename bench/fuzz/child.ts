import { type Course, play, type Tally } from "./play.ts";
import { TARGETS } from "./targets.ts";

export interface Order extends Course {
  readonly name: string;
}

/** Sent before each case, and with a null index at the end. */
export interface Progress {
  readonly index: number | null;
  readonly tally: Tally;
}

const report = (index: number | null, tally: Tally): void => void process.send?.({ index, tally });

process.on("message", async (order: Order) => {
  report(null, await play(order.name, TARGETS[order.name], order, report));
});
process.on("disconnect", () => process.exit());
