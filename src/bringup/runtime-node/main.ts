import { inspect } from "node:util";
import { InputError, messageOf } from "../../errors.ts";
import { evidencePipe } from "../evidence-pipe.ts";
import type { FromRuntime, Start, ToRuntime } from "./messages.ts";
import { type Order, RuntimeNode } from "./node.ts";

// The program of a bring-up's runtime. As a process of its own, it takes signals and exits.

/** Until the run begins nothing can move, so the end does not wait longer for a server that is slow to greet. */
const GIVE_UP_MS = 3000;

const ending = new AbortController();
const earlyOrders: Order[] = [];
let node: RuntimeNode | null = null;

/** Settles once the message has left, or cannot. */
function tell(message: FromRuntime): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, resolve) ?? resolve(null));
}

/** Null if the end comes first. */
function listen(): Promise<Start | null> {
  const end = (): void => ending.abort();
  for (const event of ["SIGTERM", "SIGINT", "SIGHUP", "disconnect"]) process.on(event, end);
  // Output may go to a supervisor that has died, and the robot must still be stopped.
  for (const output of [process.stdout, process.stderr]) output.on("error", end);
  return new Promise((resolve) => {
    ending.signal.addEventListener("abort", () => resolve(null));
    process.on("message", (message: ToRuntime) => {
      if (message.type === "start") resolve(message);
      else if (message.type === "end") end();
      else if (node) node.obey(message);
      else earlyOrders.push(message);
    });
    if (!process.connected) end();
  });
}

async function main(): Promise<void> {
  const report = evidencePipe();
  if (!report || !process.send) throw new InputError("This program is a part of `reins up`. Run that.");
  const start = await listen();
  if (!start) return;
  report({ problem: "its connections to the robot and the policy" });
  ending.signal.addEventListener("abort", () => setTimeout(() => node ?? process.exit(1), GIVE_UP_MS));
  node = await RuntimeNode.open(start, tell, report);
  for (const order of earlyOrders) node.obey(order);
  await tell({ type: "done", summary: await node.run(ending.signal) });
}

async function fail(error: unknown): Promise<number> {
  const isInputError = error instanceof InputError;
  process.stderr.write(`${isInputError ? messageOf(error) : inspect(error)}\n`);
  await tell({ type: "failed", message: messageOf(error), isInputError });
  return isInputError ? 2 : 1;
}

process.exit(await main().then(() => 0, fail));
