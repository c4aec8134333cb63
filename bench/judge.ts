import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readyFolder } from "../src/cell/find-cell.ts";
import { audit, openRecord } from "../src/index.ts";
import { Geometry } from "./geometry.ts";
import { Sweep } from "./sweep.ts";

/** After these the commands start from where the arm is, and it does not make that step. */
const JUMPS = ["executor.stopped", "teleport"];

async function collisionIn(file: string, folder: string): Promise<string | undefined> {
  const record = await openRecord(file);
  const { cell, skill } = record.header;
  const geometry = await Geometry.of({ ...cell, folder });
  const sweep = new Sweep(cell, geometry, skill);
  try {
    for await (const batch of record.messages(["command", "input", ...(cell.base ? ["state" as const] : [])]))
      for (const { topic, packet } of batch) {
        if (topic === "state" && packet.base) sweep.moveBase(packet.base);
        if (topic === "input" && JUMPS.includes(packet.input.type)) sweep.restart();
        const fault = topic === "command" && sweep.faultAt(packet);
        if (fault) return fault;
      }
  } finally {
    geometry.delete();
  }
}

/**
 * Throws unless `audit` is clean, and the robot's own description keeps its clearance along all sent commands.
 * `run` is the folder of a run or of a bring-up. A record holds no paths, so a cell that is not a ready one
 * needs its `cell.folder`.
 */
export async function judge(run: string, cellFolder: string = readyFolder()): Promise<void> {
  const { passed, problem, promises } = await audit(run);
  const broken = Object.entries(promises).flatMap(([name, { first }]) =>
    first ? [`${name} at ${first.t} ms: ${first.message}`] : [],
  );
  if (!passed) throw new Error([`${run} fails its audit.`, problem ?? [], broken].flat().join("\n"));
  const files = readdirSync(run, { recursive: true, encoding: "utf8" });
  for (const file of files.filter((name) => name.endsWith(".mcap"))) {
    const fault = await collisionIn(join(run, file), cellFolder);
    if (fault) throw new Error(`In ${join(run, file)}, ${fault}.`);
  }
}
