import type { RuntimeBase } from "../../src/index.ts";
import { Gauges, type Sample } from "./gauges.ts";
import { ROUND_S, STOP_AT_S } from "./schedule.ts";

const MAX_SAMPLES = 48;
/** By then the arm is at rest. */
const INTO_STOP_S = 0.3;

/** Samples while the stop input is on, since a full collection would make a moving arm's commands late. */
export class Sampler {
  isBusy = false;
  private readonly samples: Sample[] = [];

  private constructor(private readonly gauges: Gauges) {}

  static async watch(
    runtime: RuntimeBase,
    rounds: number,
    tell: (progress: string) => void,
  ): Promise<Sampler> {
    const sampler = new Sampler(await Gauges.open());
    const every = Math.ceil(rounds / MAX_SAMPLES);
    runtime.states$.subscribe(({ t }) => {
      const round = every * (sampler.samples.length + 1);
      const isDue = round <= rounds && t >= 1000 * ((round - 1) * ROUND_S + STOP_AT_S + INTO_STOP_S);
      // A listener's rejection goes to `errors$`.
      return (
        isDue &&
        !sampler.isBusy &&
        sampler.take().then((figures) => tell(`Round ${round} of ${rounds}: ${figures}`))
      );
    });
    return sampler;
  }

  finish(): Sample[] {
    this.gauges.close();
    return this.samples;
  }

  private async take(): Promise<string> {
    this.isBusy = true;
    let sample: Sample = {};
    try {
      sample = await this.gauges.sample();
    } finally {
      this.samples.push(sample);
      this.isBusy = false;
    }
    return `main heap ${sample["main: heap MB"].toFixed(2)} MB, resident ${sample["resident MB"].toFixed()} MB`;
  }
}
