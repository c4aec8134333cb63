import { setTimeout as sleep } from "node:timers/promises";
import { type BringUp, loadCell, openRecord } from "../../src/index.ts";
import { monotonicMs } from "../../src/worker/vitals.ts";
import { judge } from "../judge.ts";
import { atMost, median, newFolder, type Result } from "../measure.ts";
import { cellText, type Graph, quickGraph } from "../upsets/graph.ts";
import { Site } from "../upsets/site.ts";

const KILLS = 15;

/** A program that costs next to nothing, so that what is measured is the supervisor. */
function readyAfter(loadS: number, needs: string[] = []): Graph[string] {
  const script = `sleep ${loadS}; echo {} >&$REINS_EVIDENCE_FD; exec sleep 600`;
  return { command: ["sh", "-c", script], needs, evidence: { maxAgeMs: 600_000 } };
}

function allReady(up: BringUp, graph: Graph): Promise<void> {
  const left = new Set(Object.keys(graph));
  void up.run();
  return new Promise((resolve) =>
    up.nodes$.subscribe(
      ({ name, state }) => state === "READY" && left.delete(name) && left.size === 0 && resolve(),
    ),
  );
}

/** Four chains of three, each of which takes 3 s, with its slow step in another place. */
async function criticalPath(): Promise<Result> {
  const chains = [
    [2, 0.5, 0.5],
    [0.5, 2, 0.5],
    [0.5, 0.5, 2],
    [1, 1, 1],
  ];
  const graph = Object.fromEntries(
    chains.flatMap((loadsS, chain) =>
      loadsS.map((loadS, at) => [`n${chain}-${at}`, readyAfter(loadS, at ? [`n${chain}-${at - 1}`] : [])]),
    ),
  );
  const up = await new Site(newFolder(), cellText(graph)).open();
  const startedMs = performance.now();
  await allReady(up, graph);
  const tookMs = performance.now() - startedMs;
  await up.close();
  const detail = `${tookMs.toFixed(0)} ms for 12 nodes. The critical path is 3000 ms, and one by one takes 12000.`;
  return atMost("bring-up / the graph's critical path", tookMs / 3000, 1.1, detail);
}

/** When the driver got the first command after each lease had ended. */
async function releasesMs({ out, writes }: Site): Promise<number[]> {
  const times: number[] = [];
  let wasLeased = false;
  for await (const batch of (await openRecord(out)).messages(["command"]))
    for (const { topic, packet } of batch) {
      if (topic !== "command") continue;
      if (wasLeased && packet.lease === null)
        times.push(writes.find(({ q }) => q[0] === packet.sent[0])?.atMs ?? Number.NaN);
      wasLeased = packet.lease !== null;
    }
  return times;
}

/** Each kill has a node of its own, so that no back-off grows. */
async function revocation(): Promise<Result> {
  const { leaseTtlMs, rateHz } = (await loadCell("follow")).robot;
  const victims = Array.from({ length: KILLS }, (_, at) => `victim${at}`);
  const graph = quickGraph(Object.fromEntries(victims.map((name) => [name, readyAfter(0)])));
  const site = new Site(newFolder(), cellText(graph, {}));
  const up = await site.open();
  const killsMs: number[] = [];
  void up.run();
  for (const victim of victims) {
    await site.moving();
    const pid = site.pidOf(victim);
    await sleep(200);
    killsMs.push(monotonicMs());
    site.signal(pid, "SIGKILL");
    await sleep(600);
    await site.until("the restart", () => site.state === "AWAITING_PERSON");
    up.human.resume();
  }
  await up.close();
  await judge(site.out, site.folder);
  const releases = await releasesMs(site);
  const delaysMs = killsMs.map(
    (atMs) => (releases.find((releaseMs) => releaseMs > atMs) ?? Number.NaN) - atMs,
  );
  const [worstMs, boundMs] = [Math.max(...delaysMs), 0.02 * leaseTtlMs + 1000 / rateHz];
  const detail = `From SIGKILL to the driver's first command with no lease, ${KILLS} times: median ${median(delaysMs).toFixed(2)} ms, worst ${worstMs.toFixed(2)} ms. The bound is ${boundMs} ms.`;
  return atMost("exit to revoked lease, worst / (2% of its life + a tick)", worstMs / boundMs, 1, detail);
}

/** This process's CPU time to start a tree of nodes, hear them for 2 s, and shut them down. */
async function costMs(count: number): Promise<number> {
  const command = ["sh", "-c", "while echo {} >&$REINS_EVIDENCE_FD; do sleep 0.5; done"];
  const graph = Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`n${at}`, { command, needs: at ? [`n${(at - 1) >> 1}`] : [] }]),
  );
  const before = process.cpuUsage();
  const up = await new Site(newFolder(), cellText(graph)).open();
  await allReady(up, graph);
  await sleep(2000);
  await up.close();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

async function scaling(): Promise<Result> {
  const costs = { small: [] as number[], large: [] as number[] };
  await costMs(100);
  for (let round = 0; round < 3; round++) {
    costs.small.push(await costMs(10));
    costs.large.push(await costMs(100));
  }
  const [small, large] = [median(costs.small), median(costs.large)];
  const detail = `${large.toFixed(0)} ms of CPU against ${small.toFixed(0)} ms, warm, medians of 3.`;
  return atMost("supervisor's cost, 100 nodes / 10 nodes", large / small, 10, detail);
}

console.log(JSON.stringify([await criticalPath(), await revocation(), await scaling()]));
