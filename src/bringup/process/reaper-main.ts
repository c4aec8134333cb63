import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Census } from "./census.ts";
import { DEFAULT_GRACE_MS, endFamily } from "./end-family.ts";
import type { Charge } from "./reaper.ts";

// The reaper's process. Its standard input closes when the supervisor ends, however it ends.

const census = new Census(process.argv[2]);
const charges = new Map<string, Charge>();

function note(line: string): void {
  try {
    const charge: Charge = JSON.parse(line);
    charges.set(charge.family, charge);
  } catch {
    // The supervisor died in the middle of this line. The family still shows by its mark.
  }
}

async function reap(name: string): Promise<void> {
  const { graceMs = DEFAULT_GRACE_MS, delayMs = 0 } = charges.get(name) ?? {};
  await sleep(delayMs);
  await endFamily(census, { name, graceMs });
}

// A signal meant for the whole bring-up must not take away the one who cleans up after it.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});

for await (const line of createInterface({ input: process.stdin })) note(line);
for (const { family, members } of charges.values())
  for (const member of members) census.adopt(family, member);
await census.update();
await Promise.all([...new Set([...charges.keys(), ...census.familyNames()])].map(reap));
