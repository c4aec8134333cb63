import { encodeActions } from "../contract/encode.ts";
import type { Layout } from "../contract/layout.ts";
import type { ChunkEnvelope } from "../inputs.ts";
import type { Route } from "../motion/route.ts";

function columnsFromObservation({ joints, poses, contract }: Layout): number[] {
  const hangs = ({ anchor }: { anchor: string }): boolean => anchor === "observed" || anchor === "previous";
  return [
    ...joints.filter(({ channel }) => hangs(channel)).map(({ column }) => column),
    ...(hangs(contract) ? poses : []).flatMap(({ column, channels }) =>
      channels.map((_, axis) => column + axis),
    ),
  ];
}

/** The chunk in the queue, and how far it has got. */
export class PlayingChunk {
  /** `startMs` is the queue's progress at the chunk's origin, one step before action 0. */
  constructor(
    private readonly chunk: ChunkEnvelope,
    private readonly route: Route,
    private readonly startMs: number,
  ) {}

  actionsLeft(progressMs: number): number {
    const { count, stepMs } = this.route;
    return Math.max(0, Math.min(count, count - Math.round((progressMs - this.startMs) / stepMs)));
  }

  /** The actions still to come, as the policy would write them for an observation of `q`. */
  committed(layout: Layout, progressMs: number, q: readonly number[]): number[][] {
    const { actions, width } = this.chunk;
    const { points, count } = this.route;
    const left = this.actionsLeft(progressMs);
    const rowsOf = (all: Float64Array, size: number): number[][] =>
      Array.from({ length: left }, (_, row) => [
        ...all.subarray((count - left + row) * size, (count - left + row + 1) * size),
      ]);
    const rows = rowsOf(actions, width);
    // Only what hangs on the old observation changes. The rest goes back untouched, padding included.
    const moved = columnsFromObservation(layout);
    if (moved.length === 0) return rows;
    const anew = encodeActions(
      layout,
      q,
      rowsOf(points, q.length).map((target) => ({ q: target })),
    );
    for (const [row, action] of rows.entries())
      for (const column of moved) action[column] = anew[row][column];
    return rows;
  }
}
