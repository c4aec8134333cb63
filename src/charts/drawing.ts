/** A chart as plain data, for diagrams. A path names a state with its parents: `NONE.idle`. */
export interface ChartDrawing {
  readonly name: string;
  readonly description: string;
  /** The path of the state that the chart starts in. */
  readonly initial: string;
  /** Parents come before their children. */
  readonly states: readonly DrawnState[];
  readonly edges: readonly DrawnEdge[];
}

export interface DrawnState {
  readonly path: string;
  readonly description: string;
  readonly isInitial: boolean;
  readonly isFinal: boolean;
}

/** A transition that has a target. */
export interface DrawnEdge {
  /** Empty for the chart's own, which any state may take. */
  readonly from: string;
  readonly to: string;
  /** Empty for a transition that needs no event. */
  readonly event: string;
  readonly guard: string | null;
}
