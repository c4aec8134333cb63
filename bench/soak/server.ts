import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../../actors/random.ts";

const SCRIPT = join(import.meta.dirname, "../upsets/policy.js");

async function freePort(): Promise<number> {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

/** An openpi server in a process of its own, which is slow and restarted by turns. */
export class UnsteadyServer {
  readonly upsets = { slow: 0, restarted: 0 };
  readonly url: string;
  private child: ChildProcess;
  private upsetting = Promise.resolve();
  private readonly random: Random;

  private constructor(
    private readonly port: number,
    seed: number,
  ) {
    this.url = `ws://127.0.0.1:${port}`;
    this.random = new Random(seed, "soak server");
    this.child = this.start();
    process.on("exit", () => this.child.kill("SIGKILL"));
  }

  static async open(seed: number): Promise<UnsteadyServer> {
    return new UnsteadyServer(await freePort(), seed);
  }

  upset(): void {
    const { upsets } = this;
    this.upsetting = this.upsetting.then(() =>
      upsets.slow > upsets.restarted ? this.restart() : this.slow(),
    );
  }

  async close(): Promise<void> {
    await this.upsetting;
    await this.kill();
  }

  private start(): ChildProcess {
    return spawn(process.execPath, [SCRIPT, String(this.port)], { stdio: ["ignore", "ignore", "inherit"] });
  }

  private async kill(): Promise<void> {
    if (this.child.kill("SIGKILL")) await once(this.child, "exit");
  }

  private async slow(): Promise<void> {
    this.upsets.slow++;
    this.child.kill("SIGSTOP");
    await sleep(this.random.uniform(500, 2500));
    this.child.kill("SIGCONT");
  }

  private async restart(): Promise<void> {
    this.upsets.restarted++;
    await this.kill();
    this.child = this.start();
  }
}
