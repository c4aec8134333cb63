import { createHash } from "node:crypto";
import canonicalize from "canonicalize";
import type { BringupManifest } from "../../../actors/bringup/manifest.ts";
import type { Findings } from "./result.ts";

export function sealFor(manifest: BringupManifest): string {
  const text = canonicalize({ ...manifest, seal: null }) ?? "";
  return createHash("sha256").update(text).digest("hex");
}

/** B5. */
export function checkSeal(manifest: BringupManifest, findings: Findings): void {
  if (manifest.seal === null) {
    findings.broke("B5", "The manifest has no seal: its supervisor is running, or was killed.");
    return;
  }
  if (manifest.seal !== sealFor(manifest)) findings.broke("B5", "The manifest was changed after its seal.");
  for (const { serial, revoked } of manifest.permits)
    if (!revoked) findings.broke("B5", `Permit ${serial} was never revoked.`);
  for (const [name, { lives }] of Object.entries(manifest.nodes))
    for (const { pid, exit } of lives) {
      if (pid !== null && !exit) findings.broke("B5", `Process ${pid} of ${name} was never seen to end.`);
      for (const left of exit?.survivors ?? [])
        findings.broke("B5", `Process ${left} of ${name} was left running.`);
    }
}
