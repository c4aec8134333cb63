import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";

it("the soak's gauges find each planted leak, in its own thread, and nothing where there is none", async () => {
  const script = join(import.meta.dirname, "soak/leaks.mjs");
  const { stdout } = await promisify(execFile)(process.execPath, [script]);
  const { sound, leaky, faulted } = JSON.parse(stdout);
  expect(sound).toEqual([]);
  expect(leaky.sort()).toEqual([
    "file descriptors",
    "leaks.mjs: heap MB",
    "leaks.mjs: listeners",
    "main: buffers MB",
    "main: handles",
    "main: listeners",
    "main: subscribers",
    "resident MB",
  ]);
  expect(faulted).toEqual([]);
}, 120_000);
