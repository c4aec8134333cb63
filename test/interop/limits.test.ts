import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { PAST, WITHIN } from "./limits/inputs.mjs";

// The files that are past a size have 1 GiB, so reading one whole ends the child. `ulimit -d` counts buffers
// and WebAssembly as well as the heap.
const CAPPED = 'ulimit -d 1000000 && exec "$0" --max-old-space-size=384 "$1"';
let child = null;
afterAll(() => void child?.kill("SIGKILL"));

async function read(name: string, share?: number) {
  child ??= spawn("sh", ["-c", CAPPED, process.execPath, join(import.meta.dirname, "limits/reader.mjs")], {
    stdio: ["ignore", "inherit", "inherit", "ipc"],
  });
  const ended = new AbortController();
  child.on("exit", () => ended.abort("The child ran out of memory, or crashed.")).send({ name, share });
  try {
    return (
      await once(child, "message", { signal: AbortSignal.any([ended.signal, AbortSignal.timeout(50_000)]) })
    )[0];
  } catch (error) {
    child.kill("SIGKILL");
    child = null;
    throw error;
  } finally {
    child?.removeAllListeners("exit");
  }
}

test.each(Object.keys(PAST))("%s: past the limit, it is refused by name", async (name) => {
  const { message, cpuMs } = await read(name);
  expect(message).toMatch(PAST[name][1]);
  expect(cpuMs).toBeLessThan(10_000);
});

test.each(Object.keys(WITHIN))("%s: within the limit, the work is in proportion", async (name) => {
  const [tenth, whole] = [await read(name, 0.1), await read(name, 1)];
  expect([tenth.message, whole.message]).toEqual([null, null]);
  // Quadratic work would take a hundred times as long.
  expect(whole.cpuMs).toBeLessThan(40 * tenth.cpuMs + 500);
});
