/** In rad² or m². */
const READING_VARIANCE = 1e-6;
/** Of the unknown acceleration, in (rad/s²)² per Hz. */
const ACCELERATION_DENSITY = 1;

/** A Kalman filter for one joint's position and velocity. */
export class JointFilter {
  position = 0;
  velocity = 0;
  private positionVariance = 100;
  private covariance = 0;
  private velocityVariance = 1;

  /** The position's standard deviation. */
  get uncertainty(): number {
    return Math.sqrt(this.positionVariance);
  }

  predict(spanS: number): void {
    const noise = ACCELERATION_DENSITY * spanS;
    this.position += this.velocity * spanS;
    this.positionVariance += spanS * (2 * this.covariance + spanS * (this.velocityVariance + noise / 3));
    this.covariance += spanS * (this.velocityVariance + noise / 2);
    this.velocityVariance += noise;
  }

  correct(reading: number): void {
    const spread = this.positionVariance + READING_VARIANCE;
    const [positionGain, velocityGain] = [this.positionVariance / spread, this.covariance / spread];
    const surprise = reading - this.position;
    this.position += positionGain * surprise;
    this.velocity += velocityGain * surprise;
    this.velocityVariance -= velocityGain * this.covariance;
    this.positionVariance *= 1 - positionGain;
    this.covariance *= 1 - positionGain;
  }
}
