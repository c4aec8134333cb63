import type { BridgeEvidence } from "../../../actors/bringup/evidence.ts";
import type { Cell } from "../../../actors/cell/cell.ts";
import { listenerFor } from "../../check/robot/listened-robot.ts";
import type { Heard, Listener } from "../../check/robot/listener.ts";
import { messageOf } from "../../errors.ts";
import { executorUrl } from "../../remote/dial.ts";
import type { ProbeOptions } from "./look.ts";

/** A hello that comes after the signal is turned away, so that it does not keep the executor's one seat. */
function greeted(url: string, cell: Cell, signal: AbortSignal): ReturnType<typeof listenerFor> {
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    listenerFor(url, cell).then((found) => (signal.aborted ? found[0].close() : resolve(found)), reject);
  });
}

async function firstValid(
  listener: Listener,
  joints: readonly string[],
  rateHz: number,
  signal: AbortSignal,
): Promise<Heard> {
  const startedMs = performance.now();
  for await (const heard of listener.hear(joints, rateHz)) {
    signal.throwIfAborted();
    if (listener.problem) break;
    // The first state may repeat what an earlier client was last told.
    if (heard && heard.measuredAtMs > startedMs && heard.state.q?.every(Number.isFinite)) return heard;
  }
  throw new Error(listener.problem ?? "it closed the connection");
}

/** The hello and one fresh state. It can send no command, and leaves before the runtime comes. */
export async function askExecutor(
  url: string,
  { cell, robotEpoch }: ProbeOptions,
  signal: AbortSignal,
): Promise<BridgeEvidence> {
  const [listener, map] = await greeted(url, cell, signal).catch((error) =>
    Promise.reject(new Error(`an executor's hello: ${messageOf(error)}`)),
  );
  const { hello } = listener;
  try {
    const { state } = await firstValid(listener, map.names, cell.robot.rateHz, signal);
    return {
      endpoint: executorUrl(url),
      robot: hello.device,
      hardwareMode: hello.simulated ? "simulated" : hello.commands[0],
      tickEpoch: hello.robotEpoch,
      tick: state.step,
      robotEpoch,
      // In the driver's units, where a placeholder of zeros still shows.
      position: state.q ?? [],
      stateAgeMs: Math.max(0, state.ageMs ?? 0),
      commandsEnabled: state.report.lease !== null,
    };
  } catch (error) {
    throw new Error(`a valid state from ${hello.device}: ${messageOf(error)}`);
  } finally {
    await listener.close();
  }
}
