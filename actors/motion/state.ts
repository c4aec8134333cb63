/** A position with its first and second backward differences, per tick. */
export class MotionState {
  readonly position: Float64Array;
  readonly velocity: Float64Array;
  readonly acceleration: Float64Array;

  constructor(count: number) {
    this.position = new Float64Array(count);
    this.velocity = new Float64Array(count);
    this.acceleration = new Float64Array(count);
  }

  get atRest(): boolean {
    for (let joint = 0; joint < this.position.length; joint++) {
      if (this.velocity[joint] !== 0 || this.acceleration[joint] !== 0) return false;
    }
    return true;
  }

  restAt(position: ArrayLike<number>): void {
    this.position.set(position);
    this.velocity.fill(0);
    this.acceleration.fill(0);
  }

  /** Advances one tick, to `next`. */
  push(next: ArrayLike<number>): void {
    for (let joint = 0; joint < this.position.length; joint++) {
      const velocity = next[joint] - this.position[joint];
      this.acceleration[joint] = velocity - this.velocity[joint];
      this.velocity[joint] = velocity;
      this.position[joint] = next[joint];
    }
  }

  copyFrom(other: MotionState): void {
    for (let joint = 0; joint < this.position.length; joint++) {
      this.position[joint] = other.position[joint];
      this.velocity[joint] = other.velocity[joint];
      this.acceleration[joint] = other.acceleration[joint];
    }
  }
}
