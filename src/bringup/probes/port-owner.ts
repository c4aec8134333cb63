import { readdir, readFile, readlink } from "node:fs/promises";
import { entryOf, HAS_PROC, listPids } from "../process/proc.ts";

const LISTENING = "0A";

const textOf = (file: string): Promise<string> => readFile(file, "latin1").catch(() => "");
const linkOf = (file: string): Promise<string> => readlink(file).catch(() => "");

/** Each socket that listens on the port, as its link under /proc/PID/fd reads. */
async function listenersOn(port: number): Promise<string[]> {
  const tables = await Promise.all(["tcp", "tcp6"].map((table) => textOf(`/proc/net/${table}`)));
  if (!HAS_PROC) throw new Error(`the owner of port ${port}, which only Linux shows. Set probe.anyOwner`);
  return tables
    .flatMap((table) => table.split("\n").map((row) => row.trim().split(/\s+/)))
    .filter(([, local, , state]) => state === LISTENING && Number.parseInt(local.split(":")[1], 16) === port)
    .map((columns) => `socket:[${columns[9]}]`);
}

/** A node leads a session of its own, so its orphans show too. */
function familyOf(pid: number): number[] {
  const all = listPids().flatMap((each) => entryOf(each) ?? []);
  const family = new Set([pid]);
  for (const member of family)
    for (const each of all) if (each.parent === member || each.session === member) family.add(each.pid);
  return [...family];
}

interface Held {
  readonly pid: number;
  readonly file: string;
  readonly socket: string;
}

async function filesOf(pid: number): Promise<Held[]> {
  const files = (await readdir(`/proc/${pid}/fd`).catch(() => [])).map((fd) => `/proc/${pid}/fd/${fd}`);
  return Promise.all(files.map(async (file) => ({ pid, file, socket: await linkOf(file) })));
}

async function holdersOf(port: number, pid: number): Promise<Held[]> {
  const sockets = await listenersOn(port);
  if (sockets.length === 0) throw new Error(`it to listen on port ${port}`);
  const files = (await Promise.all(familyOf(pid).map(filesOf))).flat();
  const held = files.filter(({ socket }) => sockets.includes(socket));
  if (sockets.every((socket) => held.some((each) => each.socket === socket))) return held;
  throw new Error(`port ${port}, which another process holds. End that one, or use another port`);
}

/** Gives a check that throws unless the node's own processes, and no others, listen on the port. It sends nothing. */
export function watchPort(port: number, pid: number): () => Promise<void> {
  let held: Held[] = [];
  return async () => {
    const links = await Promise.all(held.map(({ file }) => linkOf(file)));
    const isUnchanged = held.length > 0 && held.every(({ socket }, at) => links[at] === socket);
    if (!isUnchanged) held = await holdersOf(port, pid);
    if (held.every((each) => entryOf(each.pid)?.isStopped))
      throw new Error(`the stopped process on port ${port} to go on`);
  };
}
