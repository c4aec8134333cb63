import { type ContactPacket, createRuntime, loadCell, simulate, standIn } from "../../dist/src/index.js";

/** Runs a ready cell through the whole runtime, and keeps what the monitor made of it. */
export async function watch(name: string, { seed = 1, faults = [], overrides = {}, ...limits } = {}) {
  const cell = await loadCell(name, { overrides });
  const robot = await simulate(cell, { seed });
  const runtime = await createRuntime({ cell, robot, policy: standIn(cell, { seed }), seed, faults });
  const contacts: ContactPacket[] = [];
  const reasons = [];
  const states = [];
  runtime.contacts$.subscribe((packet) => contacts.push(packet));
  runtime.reasons$.subscribe((reason) => reason.code !== "QUEUE_PURGED" && reasons.push(reason));
  runtime.states$.subscribe((state) => contacts.length > 0 && states.push(state));
  const summary = await runtime.run(limits);
  const pressed = states.filter(({ t }) => t <= contacts.at(-1).t);
  return {
    summary,
    contacts,
    states,
    reasons,
    cause: reasons.find(({ response }) => response),
    verdicts: [...new Set(contacts.map(({ verdict }) => verdict))],
    peakTrueN: pressed.reduce(
      (peak, { trueWrench }) => Math.max(peak, Math.hypot(...trueWrench.slice(0, 3))),
      0,
    ),
  };
}
