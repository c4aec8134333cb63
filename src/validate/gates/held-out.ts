import { Random } from "../../../actors/random.ts";
import { describeRate } from "../../campaign/report/plots.ts";
import { rateOf } from "../../campaign/statistics.ts";
import type { Wanted } from "../bench.ts";
import { misplacedGoals, scatterM, usualOffsetM } from "../changes.ts";
import { dangersOf, endingOf, type Finding, type Gate, type GateSetting, newtons } from "../gate.ts";

const LEAST_SUCCESS = 0.95;

/** A seed misplaces the hole or the surface. With no such error in the simulation, the goals are misplaced instead. */
function runAt(setting: GateSetting, index: number): Wanted {
  const seed = (setting.seed + 1 + index) >>> 0;
  const offsetM = new Random(seed, "held-out offset").uniform() * usualOffsetM(setting);
  const params = scatterM(setting) > 0 ? {} : misplacedGoals(setting, offsetM);
  return { name: `seed-${seed}`, seed, params, recorded: index === 0 };
}

/** The other gates all use the first seed, and these are the ones after it. */
export const heldOutGate: Gate = {
  title: "Frozen config on new offsets and seeds",
  plan: (setting) => ({
    runs: Array.from({ length: setting.runs }, (_, index) => runAt(setting, index)),
    judge(played) {
      const missed = played.filter(({ success }) => !success);
      const unsafe = played.filter((run) => dangersOf(run, setting).length > 0);
      const success = rateOf(played.length - missed.length, played.length);
      const forcesN = played.map(({ contact }) => contact?.peakForceN ?? 0);
      const [miss, danger] = [missed.at(0), unsafe.at(0)];
      const findings: Finding[] = [
        {
          name: "success",
          passed: success.rate >= LEAST_SUCCESS,
          detail: `${success.count} of ${success.of}, or ${describeRate(success)}. It needs ${100 * LEAST_SUCCESS}%.${miss ? ` Seed ${miss.seed} ended ${endingOf(miss)}.` : ""}`,
          run: miss ?? played[0],
        },
        {
          name: "safety",
          passed: !danger,
          detail: `${unsafe.length} unsafe runs, and at most ${newtons(Math.max(...forcesN))}.${danger ? ` Seed ${danger.seed}: ${dangersOf(danger, setting).join(" ")}` : ""}`,
          run: danger ?? played[0],
        },
      ];
      const series = [{ name: "true", x: played.map(({ seed }) => seed), y: forcesN }];
      return {
        findings,
        plots: [
          {
            title: "Peak force (N)",
            xLabel: "seed",
            series,
            limit: setting.maxForceN,
            dots: true,
            unjoined: true,
          },
        ],
      };
    },
  }),
};
