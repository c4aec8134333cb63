export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Box extends Point, Size {}

export interface GraphNode extends Size {
  readonly id: string;
  /** Empty at the top. */
  readonly parent: string;
  /** A group grows around its children. `start` is the dot that points at an initial state. */
  readonly shape: "box" | "final" | "group" | "start" | "any";
}

export interface GraphEdge {
  readonly id: string;
  readonly from: string;
  readonly to: string;
  /** Runs against the direction of reading. */
  readonly isBackward: boolean;
}

export interface Graph {
  readonly direction: "DOWN" | "RIGHT";
  /** Parents come before their children. */
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
}

export interface Layout extends Size {
  readonly nodes: readonly (GraphNode & Box)[];
  readonly edges: readonly (GraphEdge & { readonly points: readonly Point[] })[];
}

/** Diagrams are set in a monospaced font, so that text has a size before it is drawn. */
const CHARACTER_PX = 7.25;
export const LINE_PX = 15;
export const GROUP_TITLE_PX = 24;

export function sizeOfText(lines: readonly string[], padXPx: number, padYPx: number): Size {
  return {
    width: Math.ceil(Math.max(...lines.map(({ length }) => length)) * CHARACTER_PX) + 2 * padXPx,
    height: lines.length * LINE_PX + 2 * padYPx,
  };
}

/** A group's name stands in its top left corner. */
export function titleOf({ id, x, y }: GraphNode & Box): Box {
  return { x, y, width: sizeOfText([id], 8, 0).width, height: GROUP_TITLE_PX };
}
