import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { InstrumenterContext } from "@stryker-mutator/api/core";
import {
  type DryRunOptions,
  type DryRunResult,
  DryRunStatus,
  determineHitLimitReached,
  type MutantRunOptions,
  type MutantRunResult,
  type TestResult,
  type TestRunner,
  TestStatus,
  toMutantRunResult,
} from "@stryker-mutator/api/test-runner";
import { createServer, createServerModuleRunner, type ViteDevServer } from "vite";
import type { ModuleRunner } from "vite/module-runner";
import type { Test } from "./collector.ts";
import { TEST_OF } from "./groups.ts";

const COLLECTOR = fileURLToPath(new URL("collector.js", import.meta.url));
/** A mutant that is reached this often loops for ever. Counting, unlike a timer, is blind to the machine's load. */
const MAX_HITS = 2e6;

/** Stryker's instrumented code reads the active mutant here, and counts what it reaches. */
const stryker: InstrumenterContext = {};
Object.assign(globalThis, { __stryker__: stryker });

// XState throws an actor's error again from a timer. By then the test has been judged.
process.on("uncaughtException", () => {});

/** Runs the tests in one warm process. Stryker's own runner starts Vitest anew for each mutant. */
export class WarmRunner implements TestRunner {
  private server!: ViteDevServer;
  private modules!: ModuleRunner;
  /** As they load with no mutant. */
  private readonly loaded = new Map<string, readonly Test[]>();

  capabilities(): { reloadEnvironment: boolean } {
    return { reloadEnvironment: true };
  }

  async init(): Promise<void> {
    this.server = await createServer({
      configFile: false,
      server: { middlewareMode: true, watch: null, ws: false },
      plugins: [{ name: "mutate", enforce: "pre", transform: redirect }],
      ssr: { external: ["reins"] },
    });
    this.modules = createServerModuleRunner(this.server.environments.ssr, {
      hmr: false,
      sourcemapInterceptor: false,
    });
  }

  async dryRun({ files = [] }: DryRunOptions): Promise<DryRunResult> {
    const tests: TestResult[] = [];
    for (const file of new Set(files.map(testFileOf))) {
      for (const [index, test] of (await this.plainTestsOf(file)).entries()) {
        stryker.currentTestId = `${file}#${index}`;
        tests.push(await resultOf(stryker.currentTestId, test));
      }
      stryker.currentTestId = undefined;
    }
    return { status: DryRunStatus.Complete, tests, mutantCoverage: stryker.mutantCoverage };
  }

  async mutantRun(options: MutantRunOptions): Promise<MutantRunResult> {
    const { activeMutant, sandboxFileName, testFilter } = options;
    const hitLimit = Math.min(options.hitLimit ?? MAX_HITS, MAX_HITS);
    const file = testFileOf(sandboxFileName);
    stryker.activeMutant = undefined;
    const plain = await this.plainTestsOf(file);
    Object.assign(stryker, { activeMutant: activeMutant.id, hitCount: 0, hitLimit });
    // Stryker names no tests for a mutant that acts as its module loads. That one gets fresh modules.
    const run = async (): Promise<void> => {
      const tests = testFilter
        ? plain.filter((_, index) => testFilter.includes(`${file}#${index}`))
        : await this.load(file);
      for (const test of tests) await test.run();
    };
    const tests = [await resultOf(file, { name: "", run })];
    const looped = determineHitLimitReached(stryker.hitCount, hitLimit);
    return toMutantRunResult(looped ?? { status: DryRunStatus.Complete, tests });
  }

  dispose(): Promise<void> {
    return this.server.close();
  }

  private async plainTestsOf(file: string): Promise<readonly Test[]> {
    const tests = this.loaded.get(file) ?? (await this.load(file));
    this.loaded.set(file, tests);
    return tests;
  }

  private async load(file: string): Promise<Test[]> {
    this.modules.clearCache();
    await this.modules.import(resolve(file));
    return (await this.modules.import<{ collected: Test[] }>(COLLECTOR)).collected;
  }
}

const testFileOf = (source: string): string => TEST_OF[relative(".", source)];

/** The tests load their cells with the built package, which has no mutants and stays loaded. */
function redirect(code: string, file: string): string | undefined {
  if (!file.startsWith(resolve("test"))) return undefined;
  return code.replace('"vitest"', JSON.stringify(COLLECTOR)).replace(/"[./]+\/src\/.*"/g, '"reins"');
}

async function resultOf(id: string, { name, run }: Test): Promise<TestResult> {
  const startMs = performance.now();
  const failure = await (async () => void (await run()))().catch(String);
  const result = { id, name: `${id} ${name}`, timeSpentMs: performance.now() - startMs };
  return failure === undefined
    ? { ...result, status: TestStatus.Success }
    : { ...result, status: TestStatus.Failed, failureMessage: failure };
}
