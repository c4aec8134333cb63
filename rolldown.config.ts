import { readdirSync, rmSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { type ChunkingContext, defineConfig } from "rolldown";

// Node takes longer to find and link hundreds of small modules than to run them. So the code that tsc has emitted
// moves into a few files, and each module's own file exports its part of them. Every path still gives the same objects.

const SHARED = "src/joined";
// The next `tsc` must write every module anew.
for (const stale of [".tsbuildinfo", SHARED]) rmSync(join("dist", stale), { recursive: true, force: true });

// Listed from the sources, since `dist` keeps what an earlier build made of a file that is gone.
const modules = ["machines", "actors", "src"]
  .flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((file) => join(folder, file)),
  )
  .filter((file) => /(?<!\.d)\.ts$/.test(file) && !file.startsWith(join("src", "console", "page")))
  .map((file) => file.replace(/\.ts$/, ".js"));

const roots = new Map<string, string[]>();
const names = new Map<string, string>();

/** The programs, threads and lazy imports that load a module. */
function rootsOf(id: string, graph: ChunkingContext): string[] {
  if (roots.has(id)) return roots.get(id) ?? [];
  const seen = new Set([id]);
  for (const one of seen)
    for (const importer of graph.getModuleInfo(one)?.importers ?? []) seen.add(importer);
  const found = [...seen].filter((one) => {
    const { importers = [], dynamicImporters = [] } = graph.getModuleInfo(one) ?? {};
    return importers.length === 0 || dynamicImporters.length > 0 || one === resolve("dist/src/index.js");
  });
  roots.set(id, found.sort());
  return found;
}

/** Modules share a file only if they always load together, so nothing loads sooner than it did. */
function fileFor(id: string, graph: ChunkingContext): string | null {
  if (graph.getModuleInfo(id)?.importers.length === 0) return null;
  const key = rootsOf(id, graph).join();
  if (!names.has(key)) names.set(key, relative("dist", id).replace(/\.js$/, "").replace(/\W/g, "-"));
  return names.get(key) ?? null;
}

export default defineConfig({
  input: Object.fromEntries(modules.map((file) => [file.replace(/\.js$/, ""), resolve("dist", file)])),
  platform: "node",
  external: /^[\w@#][^:]|^node:/,
  treeshake: false,
  preserveEntrySignatures: "allow-extension",
  logLevel: "warn",
  output: {
    dir: "dist",
    chunkFileNames: `${SHARED}/[name].js`,
    keepNames: true,
    comments: false,
    minifyInternalExports: false,
    codeSplitting: { includeDependenciesRecursively: false, groups: [{ name: fileFor, debugName: SHARED }] },
  },
});
