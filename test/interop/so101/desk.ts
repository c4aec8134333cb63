import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const HERE = import.meta.dirname;
const ROOT = join(HERE, "../../..");
const CAMERAS = "{front: {type: pattern, width: 64, height: 48, fps: 30}}";

/** A user's folder, with an SO-101 on a simulated servo bus. */
export async function openDesk() {
  const scratch = mkdtempSync(join(tmpdir(), "reins-so101-"));
  const folder = mkdtempSync(join(scratch, "project-"));
  const calibrationFile = join(scratch, "desk.json");
  copyFileSync(join(HERE, "calibration.json"), calibrationFile);
  const env = { ...process.env, PYTHONPATH: HERE, XDG_CONFIG_HOME: join(scratch, "config") };
  const children: ChildProcess[] = [];

  function start(command: string, args: string[]) {
    const child = spawn(command, args, { cwd: folder, env });
    children.push(child);
    let text = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (more) => (text += more));
    const ended = once(child, "close").then(([code]) => ({ code, text }));
    const lines = createInterface(child.stdout);
    const firstLine = () =>
      Promise.race([once(lines, "line"), ended.then(() => Promise.reject(Error(text)))]);
    return { child, ended, lines, firstLine, said: () => text };
  }
  const python = (...args: string[]) => start(join(ROOT, ".venv/bin/python"), args);

  const bus = python(join(HERE, "servo_bus.py"), calibrationFile);
  const { port } = JSON.parse((await bus.firstLine())[0]);
  const writes: { t: number; motor: string; register: string; value: number; at: number }[] = [];
  const answers: ((state) => void)[] = [];
  bus.lines.on("line", (line) => {
    const said = JSON.parse(line);
    if (said.state) answers.shift()?.(said.state);
    else writes.push(said);
  });

  return {
    folder,
    calibrationFile,
    writes,
    python,
    reins: (...args: string[]) => start(process.execPath, [join(ROOT, "dist/src/cli/main.js"), ...args]),
    /** Gives the servos' state, once every earlier write is in `writes`. */
    order(order = {}): Promise<Record<string, { at: number; torque: number }>> {
      bus.child.stdin.write(`${JSON.stringify(order)}\n`);
      return new Promise((resolve) => answers.push(resolve));
    },
    async bridge() {
      const robot = { type: "so101_follower", port, id: "desk", calibration_dir: scratch, cameras: CAMERAS };
      const flags = Object.entries(robot).map(([key, value]) => `--robot.${key}=${value}`);
      const bridge = python("-m", "reins_bridge", "lerobot", "--port=0", ...flags);
      return { ...bridge, url: (await bridge.firstLine())[0].replace("listening on ", "") };
    },
    close() {
      for (const child of children) child.kill("SIGKILL");
      rmSync(scratch, { recursive: true });
    },
  };
}
