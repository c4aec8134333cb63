import type { Work } from "../work.ts";
import { MIN_NOISE_SAMPLES, roughNoise } from "./noise.ts";
import type { Path } from "./path.ts";
import { extrapolateBack, Smoother } from "./smoother.ts";

/** Penalty weights, from one that changes almost nothing to one that leaves little but a parabola. */
const WEIGHTS = Array.from({ length: 17 }, (_, rung) => 0.01 * 4 ** rung);
const FIRST_RUNG = 7;
/** A slight preference for each heavier weight, so that a run of noise is less often taken for motion. */
const PRIOR_PER_RUNG = 0.7;
/** Noise below this is left alone. */
const CLEAN = 2e-6;
/** A fit that leaves more than this many times the rough noise is erasing real steps. */
const MAX_NOISE_RATIO = 4;
/** The most samples that earlier chunks count for, in judging the noise. */
const NOISE_MEMORY = 100;
/** The origin's variance, as a share of an action's. It has no noise, but it carries past tracking error. */
const ORIGIN_VARIANCE = 0.25;
/** An origin more deviations than this from where the actions come from is a real step. */
const ORIGIN_DEVIATIONS = 4;

/** Takes the noise out of a policy's actions, joint by joint, with the weight that makes them most likely. */
export class Denoiser {
  private readonly noiseVariance: Float64Array;
  private readonly noiseSamples: Float64Array;
  private smoothers: (Smoother | undefined)[] = [];
  private values = new Float64Array(0);
  private smoothed = new Float64Array(0);

  constructor(jointCount: number) {
    this.noiseVariance = new Float64Array(jointCount);
    this.noiseSamples = new Float64Array(jointCount);
  }

  /** Smooths one joint of `path.points` in place. Returns the deviation of its noise. */
  *denoise(path: Path, joint: number): Work<number> {
    const count = path.count - 1;
    if (count < MIN_NOISE_SAMPLES) return 0;
    this.load(path, joint);
    const rough = roughNoise(this.values, count);
    if (rough < CLEAN) return 0;
    let rung = FIRST_RUNG;
    let best = this.score(path, joint, rung, rough);
    for (let direction = 1; direction >= -1 && rung === FIRST_RUNG; direction -= 2) {
      while (WEIGHTS[rung + direction] !== undefined) {
        if (count > 100) yield count / 25;
        const score = this.score(path, joint, rung + direction, rough);
        if (score >= best && !(direction < 0 && best === Number.POSITIVE_INFINITY)) break;
        best = score;
        rung += direction;
      }
    }
    this.apply(path, joint, this.smootherAt(rung));
    return Math.sqrt(this.noiseVariance[joint]);
  }

  /** Offsets from the first action keep rounding out of the misfit. */
  private load(path: Path, joint: number): void {
    const { raw, width } = path;
    const count = path.count - 1;
    if (this.values.length !== count) {
      this.smoothers = [];
      this.values = new Float64Array(count);
      this.smoothed = new Float64Array(count);
    }
    for (let row = 0; row < count; row++)
      this.values[row] = raw[(row + 1) * width + joint] - raw[width + joint];
  }

  private smootherAt(rung: number): Smoother {
    const smoother = this.smoothers[rung] ?? new Smoother(this.values.length, WEIGHTS[rung]);
    this.smoothers[rung] = smoother;
    return smoother;
  }

  /** Minus twice the log likelihood, with the noise at its best value. */
  private score(path: Path, joint: number, rung: number, rough: number): number {
    // Loaded each time, since another fit may have run between two slices of this one.
    this.load(path, joint);
    const smoother = this.smootherAt(rung);
    const misfit = smoother.misfit(this.values, this.smoothed);
    const samples = smoother.count - 3;
    const variance = this.noiseVariance[joint];
    if (misfit / samples > MAX_NOISE_RATIO ** 2 * Math.max(rough * rough, variance))
      return Number.POSITIVE_INFINITY;
    const past = this.noiseSamples[joint];
    return (
      (samples + past) * Math.log(misfit + past * variance) + smoother.complexity - PRIOR_PER_RUNG * rung
    );
  }

  private apply(path: Path, joint: number, smoother: Smoother): void {
    const { points, raw, width } = path;
    const { values, smoothed } = this;
    this.learnNoise(joint, smoother.misfit(values, smoothed), smoother.count - 3);
    smoother.smooth(values, smoothed);
    const offset = raw[width + joint];
    const surprise = raw[joint] - offset - extrapolateBack(smoothed);
    const spread = smoother.leadVariance + ORIGIN_VARIANCE;
    const originFits = surprise ** 2 <= ORIGIN_DEVIATIONS ** 2 * spread * this.noiseVariance[joint];
    const pull = originFits ? surprise / spread : 0;
    points[joint] = raw[joint] - pull * ORIGIN_VARIANCE;
    for (let row = 0; row < smoother.count; row++) {
      points[(row + 1) * width + joint] = offset + smoothed[row] + pull * smoother.leadCovariance[row];
    }
  }

  private learnNoise(joint: number, misfit: number, samples: number): void {
    const past = this.noiseSamples[joint];
    this.noiseVariance[joint] = (past * this.noiseVariance[joint] + misfit) / (past + samples);
    this.noiseSamples[joint] = Math.min(NOISE_MEMORY, past + samples);
  }
}
