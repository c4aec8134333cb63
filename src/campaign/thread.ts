import { unpackKit } from "./pack.ts";
import type { Kit } from "./plan.ts";
import { playRun } from "./play-run.ts";
import type { Task } from "./pool.ts";
import type { RunResult } from "./run-result.ts";

let last: { readonly id: string; readonly kit: Kit } | null = null;

export default function play({ id, bytes, index, record }: Task): Promise<RunResult> {
  if (last?.id !== id) last = { id, kit: unpackKit(bytes.slice()) };
  return playRun(last.kit, index, record);
}
