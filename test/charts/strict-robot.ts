/** Is wherever it was last told to be, and throws at a position that breaks a limit of its cell. */
export class StrictRobot {
  simulated = true;
  writes = 0;

  constructor(cell, start = cell.robot.home) {
    this.limits = cell.limits;
    this.rateHz = cell.robot.rateHz;
    this.q = [...start];
    this.velocity = start.map(() => 0);
    this.acceleration = start.map(() => 0);
  }

  get atRest() {
    return [...this.velocity, ...this.acceleration].every((rate) => rate === 0);
  }

  read(atMs) {
    return { q: this.q, atMs };
  }

  write(position) {
    const { limits, rateHz } = this;
    for (let joint = 0; joint < position.length; joint++) {
      const velocity = position[joint] - this.q[joint];
      const acceleration = velocity - this.velocity[joint];
      const jerk = acceleration - this.acceleration[joint];
      this.require("velocity", joint, Math.abs(velocity) * rateHz);
      this.require("acceleration", joint, Math.abs(acceleration) * rateHz ** 2);
      this.require("jerk", joint, Math.abs(jerk) * rateHz ** 3);
      this.require("upper", joint, position[joint]);
      if (position[joint] < limits.lower[joint]) this.refuse("lower", joint, position[joint]);
      this.velocity[joint] = velocity;
      this.acceleration[joint] = acceleration;
    }
    this.q = [...position];
    this.writes++;
  }

  require(limit, joint, value) {
    if (!(value <= this.limits[limit][joint])) this.refuse(limit, joint, value);
  }

  refuse(limit, joint, value) {
    const { joints, [limit]: bounds } = this.limits;
    throw new Error(
      `${joints[joint]}: write ${this.writes} has ${limit} ${value}, the limit is ${bounds[joint]}.`,
    );
  }
}
