import { randomUUID } from "node:crypto";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError, messageOf } from "../errors.ts";

const LOCK_NAME = /^[1-9]\d*-[0-9a-f-]{36}\.lock$/;
/** This process's own. Any other lock with its id is a dead one's, as after a container's restart. */
const held = new Set<string>();

export const isLock = (name: string): boolean => LOCK_NAME.test(name);

function isHeld(name: string): boolean {
  const pid = Number.parseInt(name, 10);
  if (pid === process.pid) return held.has(name);
  try {
    // Signal 0 only asks whether the process exists.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Gives the function that unlocks. Each campaign writes its own file before it looks, so two never both win. */
export function lockFolder(folder: string): () => void {
  const own = `${process.pid}-${randomUUID()}.lock`;
  const remove = (name: string): void => {
    held.delete(name);
    rmSync(join(folder, name), { force: true });
  };
  try {
    writeFileSync(join(folder, own), "");
  } catch (error) {
    throw new InputError(`${folder}: it cannot be written (${messageOf(error)}). Name another folder.`);
  }
  held.add(own);
  const others = readdirSync(folder).filter((name) => isLock(name) && name !== own);
  const rival = others.find(isHeld);
  if (rival) {
    remove(own);
    throw new InputError(
      `${folder}: another campaign is running in it. Wait for that, or name a new folder. If process ${Number.parseInt(rival, 10)} is no campaign, delete ${rival} there.`,
    );
  }
  others.forEach(remove);
  return () => remove(own);
}
