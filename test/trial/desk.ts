import { generateKeyPairSync } from "node:crypto";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { loadCell, signCard, tupleOf } from "../../src/index.ts";
import { STAGES, stageOf } from "../../src/trial/promotion.ts";
import { overrides, turning } from "../embedding/host.ts";

const scratch = mkdtempSync(join(tmpdir(), "reins-trial-"));
export const newFolder = () => mkdtempSync(join(scratch, "f"));
vi.stubEnv("XDG_CONFIG_HOME", newFolder());

export const ARM = { id: "arm-7", calibration: "c1", driver: "mock 1.0" };
export const follow = await loadCell("follow", { overrides });
/** The cell in a folder of its own, since signing writes beside it. */
export const newCell = (cell = follow) => ({ ...cell, folder: newFolder() });

export function newKey() {
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  const keyFile = join(newFolder(), "key.pem");
  writeFileSync(keyFile, privateKey.export({ type: "pkcs8", format: "pem" }), { mode: 0o600 });
  return { keyFile, privateKey, pem: publicKey.export({ type: "spki", format: "pem" }) };
}
export const key = newKey();

export const tupleFor = (cell, checkpoint = "A", driver = ARM.driver) =>
  tupleOf(cell, { identity: { checkpoint, configHash: "unnamed" }, driver });

export function promotionOf(cell, checkpoint = "A", statuses = {}) {
  const stages = STAGES.map((name) => {
    const status = statuses[name] ?? (name === "trial" ? "untested" : "passed");
    const check = { name, status, detail: "" };
    const fallbacks = name === "faults" ? Object.values(cell.skills)[0].fallbacks : [];
    return stageOf(name, [check, ...fallbacks.map((fallback) => ({ ...check, fallback }))]);
  });
  return { version: 1, tuple: tupleFor(cell, checkpoint), time: new Date().toISOString(), stages };
}

export const sign = (cell, options = {}) =>
  signCard({
    cell,
    promotion: promotionOf(cell),
    robot: ARM.id,
    calibration: ARM.calibration,
    stop: "the power switch",
    holder: "Ada",
    keyFile: key.keyFile,
    confirm: () => true,
    ...options,
  });

/** It does not declare itself simulated. */
export function mockArm(identity = ARM, q = follow.robot.home) {
  const write = vi.fn((sent) => {
    arm.q = sent;
  });
  const arm = { identity, q, read: (atMs) => ({ q: arm.q, atMs }), write };
  return arm;
}

/** Change its `checkpoint` to serve another. */
export function server(checkpoint = "A") {
  const policy = { checkpoint, connect: async () => ({ checkpoint: policy.checkpoint }), infer: turning };
  return policy;
}
