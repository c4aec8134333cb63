import { extname } from "node:path";
import { colladaVertices } from "./collada.ts";

const STL_HEADER_BYTES = 84;
const STL_TRIANGLE_BYTES = 50;

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Told by its length, since many binary files also begin with "solid". */
export function isBinaryStl(bytes: Uint8Array): boolean {
  if (bytes.length < STL_HEADER_BYTES) return false;
  return STL_HEADER_BYTES + STL_TRIANGLE_BYTES * viewOf(bytes).getUint32(80, true) <= bytes.length;
}

function binaryStlVertices(bytes: Uint8Array): number[] {
  const view = viewOf(bytes);
  return Array.from({ length: 9 * view.getUint32(80, true) }, (_, index) =>
    view.getFloat32(
      STL_HEADER_BYTES + STL_TRIANGLE_BYTES * Math.floor(index / 9) + 12 + 4 * (index % 9),
      true,
    ),
  );
}

/** Exporters in some locales write them, and MuJoCo would drop each number's decimals without a word. */
function refuseDecimalCommas(file: string, text: string): void {
  if (
    /^[ \t]*(?:v|vertex)[ \t][-+.\de \t]*\d,\d|<(?:float_array[^<>]*>[-+.\de\s]*|unit [^<>]*meter=")\d,\d/im.test(
      text,
    )
  )
    throw new Error(`${file}: its numbers have decimal commas. Export it again, with points.`);
}

/** An OBJ file as MuJoCo reads it rightly. After a byte-order mark it would skip the first line. */
export function soundObj(file: string, bytes: Uint8Array): Uint8Array {
  const text = new TextDecoder().decode(bytes);
  refuseDecimalCommas(file, text);
  return new TextEncoder().encode(text);
}

function listedVertices(text: string, keyword: string): number[] {
  const line = new RegExp(`^[ \\t]*${keyword}\\s+(\\S+)\\s+(\\S+)\\s+(\\S+)`, "gim");
  return [...text.matchAll(line)].flatMap((match) => match.slice(1).map(Number));
}

function allVertices(file: string, bytes: Uint8Array): number[] {
  const kind = extname(file).toLowerCase();
  if (kind === ".stl" && isBinaryStl(bytes)) return binaryStlVertices(bytes);
  const text = new TextDecoder().decode(bytes);
  refuseDecimalCommas(file, text);
  if (kind === ".stl") return listedVertices(text, "vertex");
  if (kind === ".obj") return listedVertices(text, "v");
  if (kind === ".dae") return colladaVertices(text, file);
  throw new Error(`${file}: a collision mesh must be STL, OBJ or DAE. Convert it.`);
}

/** A mesh's distinct vertices, as MJCF's `vertex` attribute. MuJoCo takes their convex hull. */
export function meshVertices(file: string, bytes: Uint8Array): string {
  const all = allVertices(file, bytes);
  const distinct = new Set<string>();
  for (let at = 0; at < all.length; at += 3) distinct.add(`${all[at]} ${all[at + 1]} ${all[at + 2]}`);
  if (distinct.size < 4 || !all.every(Number.isFinite)) {
    throw new Error(
      `${file}: there is no solid in this mesh. Export it again or, if it is kept in Git LFS, run "git lfs pull".`,
    );
  }
  return [...distinct].join(" ");
}
