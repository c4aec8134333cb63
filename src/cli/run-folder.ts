import { randomBytes } from "node:crypto";
import { join } from "node:path";

export function newRunFolder(name: string): string {
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(":", "");
  return join(
    "runs",
    `${name.replace(/[^\w-]+/g, "_").slice(0, 40)}-${stamp}-${randomBytes(2).toString("hex")}`,
  );
}
