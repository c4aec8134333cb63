import { createServer, type IncomingMessage } from "node:http";
import { listenOnLoopback, refusalOnLoopback } from "./loopback.ts";
import { followStates } from "./states.ts";

// dashboard.js PORT bridge://HOST:PORT
// A page of plain text that shows the robot. It knows nothing of the bring-up, and can send no command.

const [port, endpoint] = process.argv.slice(2);
let page: (() => string) | null = null;

followStates(endpoint, ({ q, step, report }, { device, joints }) => {
  page = () =>
    [
      `${device}, tick ${step}`,
      report.lease === null
        ? "Holding, with no lease"
        : `Under lease ${report.lease}, in ${report.mode} mode`,
      ...joints.map(
        ({ name, unit }, at) => `${name.padEnd(16)}${q?.[at].toFixed(4).padStart(9) ?? "?"} ${unit}`,
      ),
    ].join("\n");
});

function answerTo(request: IncomingMessage): readonly [status: number, text: string] {
  if (request.method !== "GET") return [405, "This dashboard is read-only."];
  return page ? [200, page()] : [503, "The robot has sent no state yet."];
}

const server = createServer((request, response) => {
  const [status, text] = refusalOnLoopback(request) ?? answerTo(request);
  const headers = {
    "Content-Type": "text/plain; charset=utf-8",
    "X-Content-Type-Options": "nosniff",
    Refresh: "1",
  };
  response.writeHead(status, headers).end(`${text}\n`);
});
console.log(`listening on http://${await listenOnLoopback(server, Number(port))}`);
