import { OWNERS } from "./reasons.ts";
import type { Signal, SignalOf } from "./signals.ts";

export const CHARTS = [...OWNERS, "authority", "energy"] as const;
export type ChartName = (typeof CHARTS)[number];

export type Routes = Readonly<Record<Signal["type"], readonly ChartName[]>>;

/**
 * Which charts hear each signal, in order. Signals are delivered first in, first out, and all that
 * follow from one event are delivered before the next event. An empty row is for an owner's numerics.
 */
export const ROUTES = {
  fault: ["fallback"],
  notice: [],
  anomaly: ["contact"],
  "lease.request": ["authority"],
  "lease.revoked": ["proposer", "energy", "human"],
  "lease.offered": [],
  "lease.granted": ["feasibility", "proposer", "contact", "energy", "human", "fallback"],
  "stop.latch": ["authority"],
  "stop.unlatch": ["authority"],
  "safety.cleared": ["fallback"],
  "card.entered": ["proposer"],
  "card.left": ["proposer"],
  "task.suspend": ["task"],
  "task.resume": ["task"],
  "task.validated": ["fallback"],
  "scene.ask": [],
  "episode.started": ["fallback"],
  "policy.ask": [],
  "policy.close": ["proposer"],
  "policy.handshake": [],
  "policy.restored": ["fallback"],
  "policy.down": ["fallback"],
  "queue.drained": ["fallback"],
  "path.cleared": [],
  "person.takeover": ["fallback"],
  "person.resume": ["fallback"],
  "person.reset": ["safety"],
  "person.abort": ["task"],
  "run.end": ["authority"],
} as const satisfies Routes;

/** The signals that reach one chart. */
export type HeardBy<Chart extends ChartName> = {
  [Type in Signal["type"]]: Chart extends (typeof ROUTES)[Type][number] ? SignalOf<Type> : never;
}[Signal["type"]];
