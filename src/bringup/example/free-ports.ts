import { writeSync } from "node:fs";
import { createServer } from "node:http";
import { listenOnLoopback } from "./loopback.ts";

// A step that finds a free port for each name that it is given. A probed program cannot say which it took.

const servers = process.argv.slice(2).map((name) => ({ name, server: createServer() }));
const ports: Record<string, number> = {};
for (const { name, server } of servers)
  ports[name] = Number((await listenOnLoopback(server, 0)).split(":")[1]);
for (const { server } of servers) server.close();
writeSync(Number(process.env.REINS_EVIDENCE_FD), `${JSON.stringify(ports)}\n`);
