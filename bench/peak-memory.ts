import { CLI, node } from "./measure.ts";

const REPORT = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

/** The peak resident memory of a CLI command, in MB. */
export async function peakMemoryMb(...args: string[]): Promise<number> {
  const { stderr } = await node("--import", REPORT, CLI, ...args);
  return Number(stderr.trim().split("\n").at(-1)) / 1024;
}
