import type { Bus } from "../../actors/bus.ts";
import type { Cell } from "../../actors/cell/cell.ts";
import type { MissionSettings } from "../../actors/cell/mission.ts";
import type { Card, Skill } from "../../actors/cell/resolve-skill.ts";
import { hasAction } from "../../actors/mission/action-follower.ts";
import { detached } from "../../actors/numbers.ts";
import type { StatePacket } from "../../actors/packets.ts";
import type { Lease, Signal } from "../../machines/signals.ts";
import { InputError } from "../errors.ts";
import type { Inbox } from "../runtime/inbox.ts";
import type { ActionGoal, ArmAction, MissionActions, NavigationGoal, Navigator } from "./action.ts";
import { LiveGoal } from "./live-goal.ts";
import { parseVelocity, pathParser } from "./proposals.ts";
import { SimpleNavigator } from "./simple-navigator.ts";

type Live = Pick<LiveGoal, "epoch" | "start" | "tick" | "cancel" | "take">;

/** This many goals are still listened to, the live one among them. */
const HEARD_GOALS = 4;

export interface ActionLinkOptions extends MissionActions {
  readonly cell: Cell;
  readonly seed: number;
  readonly robot: { readonly simulated?: boolean };
}

function checkAction(what: string, action: Partial<Navigator | ArmAction> | undefined): void {
  const lacking = (["start", "cancel"] as const).filter((method) => typeof action?.[method] !== "function");
  if (lacking.length === 0) return;
  const problem = action ? `has no method \`${lacking.join("` or `")}\`` : "is missing";
  throw new InputError(
    `${what} ${problem}. Pass an object with \`start\` and \`cancel\`, as an option or from a worker's \`module\`.`,
  );
}

function navigationGoal(common: ActionGoal, card: Card, mission: MissionSettings): NavigationGoal {
  const { at: station = "" } = card;
  const { navigation } = mission;
  const realigning = card.state === "REALIGN";
  return {
    ...{ ...common, station, realigning, speedMps: navigation.speedMps },
    pose: [...mission.stations[station].pose],
    toleranceM: realigning ? navigation.realignToleranceM : navigation.toleranceM,
    toleranceRad: realigning ? navigation.realignToleranceRad : navigation.toleranceRad,
  };
}

/** Starts a card's long action at its grant, cancels it at the revoke, and brings in what it says as inputs. */
export class ActionLink {
  private card: Card | null = null;
  private state: StatePacket | null = null;
  private granted: { readonly card: Card; readonly lease: Lease } | null = null;
  private live: Live | null = null;
  private revoked = false;
  private heard: Live[] = [];

  private constructor(
    private readonly options: ActionLinkOptions & { readonly navigator: Navigator },
    private readonly mission: MissionSettings,
    private readonly skill: Skill,
  ) {}

  /** Null unless the skill is a mission. */
  static of(options: ActionLinkOptions, skill: Skill, bus: Bus): ActionLink | null {
    const { cell, robot, seed, armActions = {} } = options;
    if (!skill.isMission || !cell.mission || !cell.base) return null;
    const error = robot.simulated === true ? cell.simulation.arrivalError : null;
    const { navigator = new SimpleNavigator(cell.base, error, seed) } = options;
    checkAction("`navigator`", navigator);
    for (const { name, action } of skill.cards) {
      if (action === undefined) continue;
      const given = Object.hasOwn(armActions, action) ? armActions[action] : undefined;
      checkAction(`Card "${name}": \`armActions.${action}\``, given);
    }
    const link = new ActionLink({ ...options, navigator }, cell.mission, skill);
    bus.signal$.subscribe(({ signal }) => link.hear(signal));
    bus.state$.subscribe((state) => {
      link.state = state;
    });
    return link;
  }

  /** Before a tick. */
  deliver(inbox: Inbox): void {
    for (const goal of this.heard)
      for (const news of goal.take()) inbox.put({ type: "action", epoch: goal.epoch, news });
  }

  /** Once the tick's command is on its way, so that no action can delay a stop. `key` is the ledger's. */
  serve(key: string | null): void {
    if (this.revoked) {
      this.live?.cancel();
      this.live = null;
      this.revoked = false;
    }
    if (this.granted) this.start(this.granted.card, this.granted.lease, key);
    if (this.live && this.state) this.live.tick(detached(this.state));
  }

  private hear(signal: Signal): void {
    if (signal.type === "card.entered") this.card = this.skill.card(signal.card.name);
    else if (signal.type === "card.left") this.card = null;
    if (signal.type === "lease.revoked" || signal.type === "card.left") {
      this.granted = null;
      this.revoked = true;
    } else if (signal.type === "lease.granted" && signal.lease.holder === "task") {
      if (this.card && hasAction(this.card)) this.granted = { card: this.card, lease: signal.lease };
    }
  }

  private start(card: Card, { id, epoch }: Lease, key: string | null): void {
    const { navigator, armActions = {}, cell } = this.options;
    const { name, action, at: station = "", timeoutS = Infinity } = card;
    const common: ActionGoal = { key: key ?? id, card: name, timeoutMs: 1000 * timeoutS };
    this.granted = null;
    this.live =
      action === undefined
        ? new LiveGoal(epoch, navigator, navigationGoal(common, card, this.mission), parseVelocity)
        : new LiveGoal(epoch, armActions[action], { ...common, action, station }, pathParser(cell));
    this.heard = [...this.heard, this.live].slice(-HEARD_GOALS);
    this.live.start();
  }
}
