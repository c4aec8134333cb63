import { defineConfig } from "vitest/config";

/** These replace a module, a timer or a variable of the environment, so each needs a process of its own. */
const APART = [
  "test/trial/*.test.ts",
  "test/bringup/{census,runtime-link}.test.ts",
  "test/{init/init,record/recorder,wires/wires}.test.ts",
];

export default defineConfig({
  test: {
    testTimeout: 60_000,
    maxWorkers: 2,
    globalSetup: "test/scratch-folder.ts",
    // The built package runs as users get it, with no test transform in its hot loops.
    server: { deps: { external: [/\/dist\//] } },
    projects: [
      {
        extends: true,
        test: {
          name: "node",
          // Files share a worker, so MuJoCo loads and V8 warms up once.
          isolate: false,
          include: ["test/**/*.test.ts", "examples/**/*.test.ts"],
          exclude: ["test/interop/**", ...APART],
        },
      },
      { extends: true, test: { name: "node-apart", include: APART } },
      { extends: true, test: { name: "interop", include: ["test/interop/**/*.test.ts"] } },
    ],
  },
});
