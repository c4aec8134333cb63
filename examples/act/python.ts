import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL(".", import.meta.resolve("reins/package.json")));
export const EXAMPLE = join(ROOT, "examples/act");
export const LOOPBACK = "127.0.0.1";
/** The module that LeRobot's own instructions start. */
export const LEROBOT_SERVER = ["-m", "lerobot.async_inference.policy_server"];

export interface Server {
  readonly port: number;
  stop(): Promise<void>;
}

/** On one thread, which leaves a core for the control loop. */
function python(args: readonly string[], cwd: string, stdio: StdioOptions): ChildProcess {
  const env = { ...process.env, PYTHONPATH: EXAMPLE, OMP_NUM_THREADS: "1" };
  return spawn(join(ROOT, ".venv/bin/python"), args, { cwd, env, stdio });
}

export async function runPython(args: readonly string[], cwd: string): Promise<void> {
  const [code] = await once(python(args, cwd, "inherit"), "exit");
  if (code !== 0) throw new Error(`python ${args.join(" ")} ended with ${code}.`);
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

async function listens(port: number): Promise<boolean> {
  const socket = connect(port, LOOPBACK);
  const [{ status }] = await Promise.allSettled([once(socket, "connect")]);
  socket.destroy();
  return status === "fulfilled";
}

/** Starts a Python server that takes `--host` and `--port`, and waits until it listens. */
export async function startServer(
  args: readonly string[],
  cwd: string,
  wantedPort?: number,
): Promise<Server> {
  const port = wantedPort ?? (await freePort());
  const child = python([...args, `--host=${LOOPBACK}`, `--port=${port}`], cwd, ["ignore", "ignore", "pipe"]);
  const closed = once(child, "close");
  let lastWords = "";
  child.stderr?.on("data", (text) => {
    lastWords = (lastWords + text).slice(-2000);
  });
  while (!(await listens(port))) {
    const ended = await Promise.race([closed, setTimeout(20)]);
    if (ended) throw new Error(`python ${args.join(" ")} ended before it listened:\n${lastWords}`);
  }
  return {
    port,
    async stop() {
      child.kill("SIGKILL");
      await closed;
    },
  };
}
