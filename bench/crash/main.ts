import { parseArgs } from "node:util";
import { counted } from "../measure.ts";
import { runCrashes } from "./campaign.ts";

const { values } = parseArgs({
  options: {
    points: { type: "string", default: "200" },
    seed: { type: "string", default: "0" },
    lanes: { type: "string", default: "4" },
    realtime: { type: "boolean" },
  },
});

const result = await runCrashes({
  points: Number(values.points),
  seed: Number(values.seed),
  lanes: Number(values.lanes),
  realtime: values.realtime,
  onProgress: (line) => console.error(`${(performance.now() / 1000).toFixed(1)} s  ${line}`),
});
const { killedAt, endings, violations, unreached } = result;
const report = {
  kills: killedAt.length,
  ...result,
  killedAt: counted(killedAt.map(({ side }) => side)),
  endings: counted(endings),
  tookS: Math.round(performance.now() / 1000),
};
console.log(JSON.stringify(report, null, 2));
process.exitCode = violations.length + unreached.length === 0 ? 0 : 1;
