import type { Robot, RobotIdentity } from "../../actors/ports.ts";

type Declared = Pick<Robot, "identity" | "simulated">;
/** An arm and the base that it rides on are one robot to a trial card. */
export type WholeRobot = Declared & { readonly base?: Declared };

const SIMULATOR: RobotIdentity = { id: "simulator", calibration: "none", driver: "simulator" };

export function isSimulated({ simulated, base }: WholeRobot): boolean {
  return simulated === true && (!base || base.simulated === true);
}

/** With a base, each field is the arm's and the base's, joined by "+". Null if a part that is hardware has none. */
export function identityOf(robot: WholeRobot): RobotIdentity | null {
  if (!robot.base || isSimulated(robot)) return robot.identity ?? null;
  const [arm, base] = [robot, robot.base].map(
    (part) => part.identity ?? (part.simulated === true ? SIMULATOR : null),
  );
  if (!arm || !base) return null;
  return {
    id: `${arm.id}+${base.id}`,
    calibration: `${arm.calibration}+${base.calibration}`,
    driver: `${arm.driver}+${base.driver}`,
  };
}
