import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import type { ProcessIdentity } from "./types.ts";

const fileHashes = new Map<string, Promise<string>>();

async function hashContents(file: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const piece of createReadStream(file, { highWaterMark: 2 ** 18 })) hash.update(piece);
  return hash.digest("hex");
}

/** Each version of a file is read once, in pieces small enough to hold nothing up. */
async function hashFile(file: string): Promise<string> {
  const { dev, ino, size, ctimeNs } = await stat(file, { bigint: true });
  const version = [dev, ino, size, ctimeNs].join();
  const hash = fileHashes.get(version) ?? hashContents(file);
  fileHashes.set(version, hash);
  return hash;
}

function hashList(list: readonly string[]): string {
  return createHash("sha256").update(JSON.stringify(list)).digest("hex");
}

export interface Launch {
  readonly pid: number | null;
  readonly startTicks: number | null;
  readonly executable: string | null;
  readonly command: readonly string[];
  readonly env: NodeJS.ProcessEnv;
}

export async function identify({
  pid,
  startTicks,
  executable,
  command,
  env,
}: Launch): Promise<ProcessIdentity> {
  return {
    pid,
    startedAt: new Date().toISOString(),
    startTicks,
    argumentsHash: hashList(command),
    environmentHash: hashList(
      Object.entries(env)
        .map(([name, value]) => `${name}=${value}`)
        .sort(),
    ),
    executableHash: executable === null ? null : await hashFile(executable).catch(() => null),
  };
}
