import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inFolder, RESULTS_FILE, recoverResults } from "../../../src/campaign/journal.ts";
import {
  type Cell,
  loadCell,
  openLedger,
  type Promotion,
  readPromotion,
  runCampaign,
  signCard,
  type TrialCard,
  tupleOf,
} from "../../../src/index.ts";
import { stamped } from "../../../src/ledger/entries.ts";
import { authenticate } from "../../../src/trial/card.ts";
import { manifestIn } from "../../../src/trial/manifest.ts";
import { STAGES, stageOf } from "../../../src/trial/promotion.ts";
import { mutateBytes, mutateJson, mutateValue, pick } from "../mutate.ts";
import { drain, type Target, type Trial } from "../target.ts";

const { privateKey, publicKey } = generateKeyPairSync("ed25519");

function promotionOf(cell: Cell): Promotion {
  const check = { name: "check", status: "passed", detail: "" } as const;
  const checks = [check, ...cell.skills.follow.fallbacks.map((fallback) => ({ ...check, fallback }))];
  const tuple = tupleOf(cell, { identity: { checkpoint: "A", configHash: "B" }, driver: "mock" });
  return {
    version: 1,
    tuple,
    time: new Date().toISOString(),
    stages: STAGES.map((name) => stageOf(name, checks)),
  };
}

async function cardIn(folder: string): Promise<TrialCard> {
  const [cell, keyFile] = [
    { ...(await loadCell("follow")), folder: join(folder, "project") },
    join(folder, "key.pem"),
  ];
  mkdirSync(cell.folder);
  writeFileSync(keyFile, privateKey.export({ type: "pkcs8", format: "pem" }), { mode: 0o600 });
  const terms = { robot: "arm", calibration: "c", stop: "the power switch", holder: "Ada" };
  const signed = await signCard({
    cell,
    promotion: promotionOf(cell),
    keyFile,
    confirm: () => true,
    ...terms,
  });
  assert(signed);
  return signed.card;
}

/** A card that is believed has the terms that were signed. */
async function cards(folder: string): Promise<Trial> {
  const card = await cardIn(folder);
  return (random) => {
    const believed = authenticate(mutateValue(random, card), [publicKey]);
    if (typeof believed === "string") throw new Error(believed);
    assert.equal(
      JSON.stringify(believed.terms),
      JSON.stringify((authenticate(card, [publicKey]) as TrialCard).terms),
    );
  };
}

function jsonFile(
  sample: (folder: string) => Promise<object>,
  read: (file: string) => Promise<unknown>,
): Target {
  const open = async (folder: string): Promise<Trial> => {
    const [json, file] = [JSON.stringify(await sample(folder)), join(folder, "file.json")];
    return (random) => {
      writeFileSync(file, mutateJson(random, json));
      return read(file);
    };
  };
  return { share: 0.2, open };
}

async function manifestOf(folder: string): Promise<object> {
  const card = await cardIn(folder);
  return { version: 1, allowed: [{ tuple: card.terms.tuple, card }] };
}

async function campaigns(folder: string): Promise<Trial> {
  await runCampaign({ cells: ["follow"], runs: 1, durationS: 0.1, jobs: 1, out: folder });
  const files = ["plan.json", RESULTS_FILE].map((name) => [
    join(folder, name),
    readFileSync(join(folder, name), "utf8"),
  ]);
  const plan = JSON.parse(files[0][1]);
  return (random) => {
    const [chosen] = pick(random, files);
    for (const [file, json] of files)
      writeFileSync(file, file === chosen ? `${mutateJson(random, json)}\n` : json);
    return inFolder(folder, plan, () => drain(recoverResults(folder, plan)));
  };
}

/** A ledger that opens has the entries that were written. */
async function ledgers(folder: string): Promise<Trial> {
  const file = join(folder, "ledger.db");
  const entries = [
    stamped({ kind: "begun", mission: "m", cell: "c", cellHash: "h", skill: "s", route: [] }),
    stamped({ kind: "intent", key: "k", card: "pick", intended: "grip", history: null }),
  ];
  const ledger = await openLedger(file);
  await ledger.append(entries);
  await ledger.close();
  const bytes = readFileSync(file);
  // Most of a page is empty.
  const used = [...bytes.keys()].filter((at) => bytes[at] !== 0);
  return async (random) => {
    const [changed, at] = [Buffer.from(bytes), pick(random, used)];
    mutateBytes(random, bytes.subarray(at, at + 8)).copy(changed, at);
    writeFileSync(file, changed);
    const found = await openLedger(file);
    await found.close();
    assert.deepEqual(found.entries, entries);
  };
}

export const paperTargets: Record<string, Target> = {
  card: { share: 0.2, refusal: /^The trial card /, open: cards },
  promotion: jsonFile(async () => promotionOf(await loadCell("follow")), readPromotion),
  manifest: jsonFile(manifestOf, manifestIn),
  campaign: { share: 0.1, open: campaigns },
  ledger: { share: 0.01, open: ledgers },
};
