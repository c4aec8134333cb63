import type { Cell } from "../../actors/cell/cell.ts";
import type { CommandKind } from "../../actors/cell/robot.ts";
import type { Core } from "../../actors/core.ts";
import type { Robot } from "../../actors/ports.ts";
import { InputError } from "../errors.ts";
import { type Fault, IN_PROCESS_FAULTS } from "../faults/spec.ts";
import type { RemoteArm } from "../remote/remote-arm.ts";
import { RemoteBaseLink } from "../remote/remote-base-link.ts";
import { RemoteLink } from "../remote/remote-link.ts";
import type { BaseLink } from "./base-link.ts";
import type { ExecutorLink, Leave } from "./executor-link.ts";
import type { Inbox } from "./inbox.ts";
import { LocalBaseLink } from "./local-base-link.ts";
import { RobotLink } from "./robot-link.ts";

export interface LinkParts {
  readonly cell: Cell;
  readonly inbox: Inbox;
  readonly leave: Leave;
  readonly kind: CommandKind;
  readonly seed: number;
  readonly core: Pick<Core, "sent" | "bus">;
}

/** `remote` is null where the robot is a driver in this process. */
export function armLinkTo(
  remote: RemoteArm | null,
  robot: Robot,
  faults: readonly Fault[],
  { cell, inbox, leave, kind, seed, core }: LinkParts,
): ExecutorLink {
  if (!remote) return new RobotLink(robot, cell, inbox, leave, kind);
  const local = faults.find((fault) => IN_PROCESS_FAULTS.includes(fault.kind));
  if (local) throw new InputError(`fault "${local.kind}" acts on a driver in this process. Leave it out.`);
  if (remote.cell.hash !== cell.hash)
    throw new InputError("`robot` was connected for another cell. Pass `robotAt` the cell that runs.");
  return new RemoteLink(remote, inbox, leave, { kind, seed, sent: core.sent });
}

export function baseLinkTo(
  remote: RemoteArm | null,
  robot: Robot,
  { cell, inbox, leave, seed, core }: LinkParts,
): BaseLink | null {
  if (remote?.base) return new RemoteBaseLink(remote.base, inbox, leave, seed, core.bus);
  if (!cell.base) return null;
  return new LocalBaseLink(robot.base, cell, cell.base, inbox, leave !== "receiveOnly", core.bus);
}
