import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { eventually, launch, PYTHON } from "../bridge/rig.ts";

const isRoot = process.getuid?.() === 0;
const UNSHARE = [isRoot ? "-n" : "-rn", "sh", "-c"];
const works = (command, args) => spawnSync(command, args).status === 0;

export function whyNoRos() {
  if (!works("unshare", [...UNSHARE, "ip link set lo up"]))
    return "no network namespace can be made here: it takes Linux, unshare and iproute2";
  const found = "import importlib.util as util; assert util.find_spec('rclpy')";
  return works(PYTHON, ["-c", found]) ? null : "rclpy is not in .venv";
}

/** Gives a `launch` for a new network with only loopback, since DDS discovery multicasts. */
export async function isolate() {
  const holder = launch("unshare", [...UNSHARE, "ip link set lo up && ip -o link && echo up && exec cat"]);
  await eventually(() => expect(holder.lines.at(-1), holder.stderr).toEqual({ text: "up" }));
  expect(holder.lines.slice(0, -1).map(({ text }) => text.split(": ")[1])).toEqual(["lo"]);
  const enter = ["-t", `${holder.child.pid}`, "-n", ...(isRoot ? [] : ["-U", "--preserve-credentials"])];
  // Shared memory would cross namespaces, and outlive a killed node.
  return (...command) => launch("nsenter", [...enter, ...command], { FASTDDS_BUILTIN_TRANSPORTS: "UDPv4" });
}
