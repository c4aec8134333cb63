/** For each joint, per rad or m and per second. Zero for a gripper, which stays under position control. */
export interface ServoGains {
  readonly stiffness: ArrayLike<number>;
  readonly damping: ArrayLike<number>;
}

/** The target less the measured state. */
export interface ServoError {
  readonly error: ArrayLike<number>;
  readonly speedError: ArrayLike<number>;
}

/** The joint servo, which plays every stop and hold of a torque arm. `out` may be `feedForward`. */
export function holdTorque(
  { stiffness, damping }: ServoGains,
  { error, speedError }: ServoError,
  feedForward: ArrayLike<number>,
  out: Float64Array,
): void {
  for (let joint = 0; joint < out.length; joint++)
    out[joint] = feedForward[joint] + stiffness[joint] * error[joint] + damping[joint] * speedError[joint];
}
