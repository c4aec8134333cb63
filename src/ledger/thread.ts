import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { Entry } from "./entries.ts";
import { explain } from "./refusal.ts";
import { Store } from "./store.ts";

/** Entries to append, or null to close. */
export type Order = readonly Entry[] | null;
/** One for the opening, then one for each order. */
export type Answer = { readonly entries?: readonly Entry[]; readonly refusal?: string };

const port = parentPort as MessagePort;

function answer(work: () => Answer): void {
  try {
    port.postMessage(work());
  } catch (error) {
    port.postMessage({ refusal: explain(error) });
  }
}

function obey(store: Store, order: Order): Answer {
  if (order) store.append(order);
  else store.close();
  return {};
}

answer(() => {
  const store = new Store(workerData);
  port.on("message", (order: Order) => answer(() => obey(store, order)));
  return { entries: store.entries };
});
