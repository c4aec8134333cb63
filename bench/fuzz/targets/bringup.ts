import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import type { Random } from "../../../actors/random.ts";
import { JOURNAL_FILE, MANIFEST_FILE } from "../../../src/bringup/manifest.ts";
import { EvidencePipe } from "../../../src/bringup/process/evidence-pipe.ts";
import type { ProcessListeners } from "../../../src/bringup/process/types.ts";
import { nodesOf } from "../../../src/console/data/bringup.ts";
import { audit, explainBringup, readBringup } from "../../../src/index.ts";
import { mutateBytes, mutateJson, mutateOne } from "../mutate.ts";
import { SAMPLES, type Target, type Trial } from "../target.ts";

/** As a killed supervisor leaves it: with no seal to tell that it was changed. */
function unsealed(read: (folder: string) => unknown): Target {
  const open = (folder: string): Trial => {
    const manifest = { ...JSON.parse(readFileSync(join(SAMPLES, MANIFEST_FILE), "utf8")), seal: null };
    const changes = [
      [["transitions", 1], manifest.transitions[1]],
      [["permits", 0, "revoked"], null],
      [["nodes", "runtime", "lives", 0], manifest.nodes.runtime.lives[0]],
    ];
    const texts = [manifest, ...changes].map((value) => JSON.stringify(value));
    return (random) => {
      const [json, ...lines] = mutateOne(random, texts, (text) => mutateJson(random, text));
      writeFileSync(join(folder, MANIFEST_FILE), json);
      writeFileSync(join(folder, JOURNAL_FILE), `${lines.join("\n")}\n`);
      return read(folder);
    };
  };
  return { share: 0.2, open };
}

function tell(folder: string): unknown {
  return [explainBringup(folder), nodesOf(readBringup(folder), { bringup: folder, record: folder }, null)];
}

const EVIDENCE = JSON.stringify({ ready: true, tick: 12, joints: ["a", "b"], identity: { id: "arm" } });

async function evidenceLine(random: Random): Promise<void> {
  const [stream, heard, complaints] = [new PassThrough(), [] as unknown[], [] as string[]];
  const listeners: ProcessListeners = {
    onEvidence: (evidence) => heard.push(evidence),
    onBadEvidence: (why) => complaints.push(why),
    onExit() {},
  };
  const pipe = new EvidencePipe(stream, listeners);
  stream.write(mutateBytes(random, Buffer.from(`${mutateJson(random, EVIDENCE)}\n`)));
  await pipe.close();
  assert(heard.every((evidence) => Object.getPrototypeOf(evidence) === Object.prototype));
  if (complaints.length > 0) throw new Error(complaints[0]);
}

export const bringupTargets: Record<string, Target> = {
  bringup: unsealed(tell),
  "bringup-audit": unsealed(async (folder) => assert(!(await audit(folder)).passed)),
  evidence: { share: 0.2, refusal: /^A line of evidence /, open: () => evidenceLine },
};
