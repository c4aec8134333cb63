import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Gives the whole test run one temporary folder, so that shared fixtures need no clean-up of their own. */
export default function setup() {
  const folder = mkdtempSync(join(tmpdir(), "reins-"));
  process.env.TMPDIR = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
