import { readdir, readFile, readlink } from "node:fs/promises";

const LISTENING = "0A";

const textOf = (file: string): Promise<string> => readFile(file, "latin1").catch(() => "");
const linkOf = (file: string): Promise<string> => readlink(file).catch(() => "");

/** Each socket that listens on the port, as its link under /proc/PID/fd reads. */
async function listenersOn(port: number): Promise<string[]> {
  const tables = await Promise.all(["tcp", "tcp6"].map((table) => textOf(`/proc/net/${table}`)));
  if (tables[0] === "")
    throw new Error(`the owner of port ${port}, which only Linux shows. Set probe.anyOwner`);
  return tables
    .flatMap((table) => table.split("\n").map((row) => row.trim().split(/\s+/)))
    .filter(([, local, , state]) => state === LISTENING && Number.parseInt(local.split(":")[1], 16) === port)
    .map((columns) => `socket:[${columns[9]}]`);
}

async function statOf(pid: number): Promise<{ pid: number; state: string; parent: number; session: number }> {
  const text = await textOf(`/proc/${pid}/stat`);
  const [state, parent, , session] = text.slice(text.lastIndexOf(")") + 2).split(" ");
  return { pid, state, parent: Number(parent), session: Number(session) };
}

/** The process, its descendants, and orphans that are still in its session. */
async function familyOf(pid: number): Promise<number[]> {
  const all = await Promise.all((await readdir("/proc")).map(Number).filter(Boolean).map(statOf));
  const { session } = await statOf(pid);
  const isOwnSession = session !== (await statOf(process.pid)).session;
  const family = new Set([
    pid,
    ...all.flatMap((each) => (isOwnSession && each.session === session ? each.pid : [])),
  ]);
  for (const member of family) for (const each of all) if (each.parent === member) family.add(each.pid);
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
  const files = (await Promise.all((await familyOf(pid)).map(filesOf))).flat();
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
    const stats = await Promise.all(held.map((each) => statOf(each.pid)));
    if (stats.every(({ state }) => state === "T"))
      throw new Error(`the stopped process on port ${port} to go on`);
  };
}
