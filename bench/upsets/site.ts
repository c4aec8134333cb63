import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { BringupManifest } from "../../actors/bringup/manifest.ts";
import { MANIFEST, readManifest } from "../../src/audit/bringup/read-manifest.ts";
import { audit, type BringUp, bringUp, loadCell } from "../../src/index.ts";
import { CLI } from "../measure.ts";

const PATIENCE_MS = 45_000;
const LOOK_EVERY_MS = 20;

export interface Write {
  readonly pid: number;
  /** On the system's monotonic clock. */
  readonly atMs: number;
  readonly q: readonly number[];
}

export interface Command {
  readonly pid: number;
  readonly ended: Promise<{ code: number | null; stdout: string; stderr: string }>;
}

function folderOf(pid: number): string | null {
  try {
    return readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return null;
  }
}

/** A folder in which one bring-up runs, as seen from outside: by its files, and by the processes that work there. */
export class Site {
  readonly folder: string;
  readonly out: string;
  private readonly cellFile: string;

  constructor(folder: string, cellText: string) {
    mkdirSync(folder, { recursive: true });
    this.folder = realpathSync(folder);
    this.out = join(this.folder, "out");
    this.cellFile = join(this.folder, "cell.yaml");
    writeFileSync(this.cellFile, cellText);
  }

  /** Through the library, with a person attending. */
  async open(): Promise<BringUp> {
    const { cellFile, out } = this;
    return bringUp({ cell: await loadCell(cellFile), cellFile, out, attended: true });
  }

  /** Through the command line, with nobody attending. */
  command(args: readonly string[] = [this.cellFile]): Command {
    const child = spawn(process.execPath, [CLI, "up", ...args, "--out", this.out, "--json"], {
      cwd: this.folder,
    });
    const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
    return {
      pid: Number(child.pid),
      ended: ended.then(([[code], stdout, stderr]) => ({ code, stdout, stderr })),
    };
  }

  get manifest(): BringupManifest | null {
    try {
      return existsSync(join(this.out, MANIFEST)) ? readManifest(this.out) : null;
    } catch (error) {
      // The journal goes when the manifest is sealed.
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return readManifest(this.out);
      throw error;
    }
  }

  get state(): string | undefined {
    return this.manifest?.transitions.at(-1)?.to;
  }

  get writes(): Write[] {
    const file = join(this.folder, "writes.jsonl");
    const lines = existsSync(file) ? readFileSync(file, "utf8").match(/.+\n/g) : null;
    return lines?.map((line) => JSON.parse(line)) ?? [];
  }

  get isMoving(): boolean {
    const [before, last] = this.writes.slice(-2);
    return last !== undefined && last.pid === before.pid && Math.abs(last.q[0] - before.q[0]) > 1e-4;
  }

  get processes(): number[] {
    const pids = readdirSync("/proc").map(Number);
    return pids.filter((pid) => pid > 0 && folderOf(pid) === this.folder);
  }

  pidOf(node: string): number | undefined {
    const life = this.manifest?.nodes[node].lives.at(-1);
    return life?.pid && !life.exit ? life.pid : undefined;
  }

  /** Only a process of this site is ever signalled. False if it has gone. */
  signal(pid: number | undefined, signal: NodeJS.Signals): boolean {
    try {
      return pid !== undefined && folderOf(pid) === this.folder && process.kill(pid, signal);
    } catch {
      return false;
    }
  }

  async until<Value>(what: string, look: () => Value): Promise<NonNullable<Value>> {
    for (
      const endMs = performance.now() + PATIENCE_MS;
      performance.now() < endMs;
      await sleep(LOOK_EVERY_MS)
    ) {
      const found = look();
      if (found) return found;
    }
    const stories = Object.entries(this.manifest?.nodes ?? {}).map(
      ([name, { transitions }]) =>
        `${name} ${transitions
          .slice(-6)
          .map(({ to, why, atMs }) => `${atMs.toFixed()} ms ${to} (${why})`)
          .join(", ")}`,
    );
    throw new Error([`Waited in vain for ${what}. The bring-up is ${this.state}.`, ...stories].join("\n"));
  }

  /** Resolves once the robot moves under the newest permit. */
  async moving(): Promise<void> {
    await this.until("a permit", () => this.state === "PERMITTED");
    const before = this.writes.length;
    await this.until("motion", () => this.writes.length > before + 2 && this.isMoving);
  }

  /** What the judge holds against the run, by rule, and each process that is still there. */
  async faults(): Promise<Record<string, string>> {
    const { promises, bringup } = await audit(this.out);
    const found = [
      ...Object.entries(promises).map(([name, { first }]) => [name, first?.message]),
      ...Object.entries(bringup?.rules ?? { B5: { first: "There is no manifest." } }).map(
        ([name, { first }]) => [name, first],
      ),
      ["left", this.processes.join(", ")],
    ];
    return Object.fromEntries(found.filter(([, message]) => message));
  }

  clear(): void {
    for (const pid of this.processes) this.signal(pid, "SIGKILL");
  }
}
