import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { newFolder } from "../measure.ts";
import type { Lane } from "./lane.ts";
import { ACTIONS } from "./policy.ts";
import { ACTION_RATE_HZ, ROOT } from "./task.ts";

export interface LerobotSettings {
  readonly aggregate: string;
  readonly threshold: number;
}

/** LeRobot's and openpi's clients, which bench/peers/race.py runs. */
export class Peers {
  // LeRobot writes logs/ into its working directory.
  private readonly python = spawn(join(ROOT, ".venv/bin/python"), [join(ROOT, "bench/peers/race.py")], {
    cwd: newFolder(),
    stdio: ["pipe", "pipe", "inherit"],
  });

  static async open(): Promise<Peers> {
    const peers = new Peers();
    peers.python.on("exit", (code) => {
      if (code !== 0) throw new Error(`race.py ended with ${code}.`);
    });
    await once(peers.python.stdout, "data");
    return peers;
  }

  lerobot(lane: Lane, settings: LerobotSettings): Promise<void> {
    return this.run(lane, { peer: "lerobot", ...settings });
  }

  openpi(lane: Lane): Promise<void> {
    return this.run(lane, { peer: "openpi" });
  }

  close(): void {
    this.python.stdin.end();
  }

  private async run(lane: Lane, peer: object): Promise<void> {
    const order = (fields: object): boolean =>
      this.python.stdin.write(`${JSON.stringify({ port: lane.robotPort, ...fields })}\n`);
    order({ ...peer, policy_url: lane.policyUrl, actions: ACTIONS, fps: ACTION_RATE_HZ });
    await lane.over();
    order({ peer: null });
  }
}
