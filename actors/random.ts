/** Seeded randomness. Streams with different names are independent, so one user cannot shift another. */
export class Random {
  private state: number;

  constructor(seed: number, stream: string) {
    this.state = seed | 0;
    for (const letter of stream) this.state = this.word() ^ letter.charCodeAt(0);
  }

  /** Uniform in [low, high). */
  uniform(low = 0, high = 1): number {
    return low + ((high - low) * (this.word() >>> 0)) / 2 ** 32;
  }

  /** Normal, with mean zero. */
  normal(deviation = 1): number {
    const radius = Math.sqrt(-2 * Math.log(1 - this.uniform()));
    return deviation * radius * Math.cos(2 * Math.PI * this.uniform());
  }

  /** A Weyl sequence through an avalanche mix. */
  private word(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    const once = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
    return twice ^ (twice >>> 16);
  }
}
