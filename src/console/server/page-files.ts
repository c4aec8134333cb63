import { readdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, extname, join, sep } from "node:path";
import type { Content } from "./reply.ts";

const PAGE_FOLDER = join(dirname(createRequire(import.meta.url).resolve("#built/src/index")), "console/page");

const TYPES: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".cjs": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

/** By their paths in a URL. They are read once, so no request ever names a file. */
export async function readPageFiles(): Promise<ReadonlyMap<string, Content>> {
  const files = new Map<string, Content>();
  for (const name of await readdir(PAGE_FOLDER, { recursive: true }).catch(() => [])) {
    const type = TYPES[extname(name)];
    const path = name === "index.html" ? "/" : `/${name.replaceAll(sep, "/")}`;
    if (type) files.set(path, { type, body: await readFile(join(PAGE_FOLDER, name)) });
  }
  return files;
}
