import { basename } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** These replace a module, a timer or a variable of the environment, so each needs a process of its own. */
const APART = [
  "test/trial/*.test.ts",
  "test/bringup/{census,runtime-link}.test.ts",
  "test/{init/init,record/recorder,wires/wires}.test.ts",
];

/** These keep no real time and stay far below their timeouts, so they can run on the CPU that the others leave. */
const BACKGROUND = [
  "test/interop/{audit-doctored,audit-mission,base-handoff,basin-picture,campaign-mission,cheap-arm}.test.ts",
  "test/interop/{collision,contact-cards,deliver,diagnosis,episodes,gripper-stall,insert-seeds,kinematics}.test.ts",
  "test/interop/{mission-actions,mission-chart,placed-world,stories,testing-base,testing-paths,torque-link}.test.ts",
  "test/interop/{two-tools,validate,wipe,wire-captures,wrench,wrench-drift}.test.ts",
];

/** Long interop files, in their order of starting. The two that need a calm machine most go together. */
const FIRST = [
  "so101",
  "bridge-faults",
  "promote",
  "wire-faults",
  "verify",
  "remote-served",
  "campaign",
  "bridge-following",
  "verify-mission",
  "ros2",
  "peer-act",
  "ros2-base",
  "peer-lerobot",
];

/** A fresh clone has no timings, and a long file that starts last leaves a core idle. */
class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ project, moduleId }: TestSpecification): number => {
      const place = FIRST.indexOf(basename(moduleId, ".test.ts"));
      return project.name === "interop" && place >= 0 ? place : FIRST.length;
    };
    return (await super.sort(files)).sort((one, other) => rank(one) - rank(other));
  }
}

export default defineConfig({
  test: {
    sequence: { sequencer: LongFirst },
    // uv installs no bytecode. Where Python may not keep any, it compiles PyTorch anew at every start.
    env: { PYTHONDONTWRITEBYTECODE: "" },
    tags: [{ name: "long", description: "A campaign or an exhaustive search." }],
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
      {
        extends: true,
        test: { name: "interop", include: ["test/interop/**/*.test.ts"], exclude: BACKGROUND },
      },
      { extends: true, test: { name: "interop-background", isolate: false, include: BACKGROUND } },
    ],
  },
});
