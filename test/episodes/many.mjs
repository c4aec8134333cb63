// Prints what the process holds at episodes 1, 1,000 and 10,000.
import { createRuntime, loadCell } from "../../dist/src/index.js";
import { actorCensus, censusNow, idealRobot } from "../embedding/hosts/common.mjs";

const cell = await loadCell("follow", {
  overrides: { robot: { rateHz: 20 }, episodes: { timeLimitS: 0.25 } },
});
let requests = 0;
const infer = (seen) => {
  requests++;
  return Array(10).fill(seen.q);
};
const { inspect, count } = actorCensus();
const policy = { simulated: true, infer };
const runtime = await createRuntime({ cell, robot: idealRobot(cell), policy, inspect, episodes: 10_000 });
const samples = [];
runtime.episodes$.subscribe(({ number }) => {
  if ([1, 1000, 10_000].includes(number)) samples.push({ ...censusNow(), ...count() });
});
const { episodes } = await runtime.run();
process.stdout.write(JSON.stringify({ samples, requests, run: episodes.run, listed: episodes.list.length }));
