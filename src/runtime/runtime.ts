import type { Input } from "../../actors/inputs.ts";
import { detached } from "../../actors/numbers.ts";
import { type CommandPacket, TOPICS } from "../../actors/packets.ts";
import type { Robot } from "../../actors/ports.ts";
import type { Extension } from "../../actors/task/guards.ts";
import { Cameras } from "../cameras/cameras.ts";
import { InputError } from "../errors.ts";
import { betweenTicks } from "../inspect/host-inspector.ts";
import { withoutRepeats } from "../inspect/without-repeats.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { MissionActions } from "../mission/action.ts";
import { type Deliver, PolicyLink } from "../policy/link.ts";
import { asPolicy, labelOf } from "../policy/policy.ts";
import { armBehind } from "../remote/robot-at.ts";
import { Shadow } from "../shadow/shadow.ts";
import { awaitsHandshake, readPapers } from "../trial/papers.ts";
import { isSimulated } from "../trial/whole-robot.ts";
import { detachedCommand } from "./detached-command.ts";
import { HostView } from "./host-view.ts";
import { drive, settle } from "./loop.ts";
import {
  type CommonOptions,
  checkExtension,
  checkOptions,
  checkRunOptions,
  type RuntimeBase,
} from "./options.ts";
import { personFor } from "./person.ts";
import { release, releaseRobot } from "./release.ts";
import { Session, type SessionOptions } from "./session.ts";
import type { Summary } from "./summary.ts";
import { warmUp } from "./warm-up.ts";

export interface RuntimeOptions extends CommonOptions, MissionActions {
  readonly robot: Robot;
  /** A mission's ledger: a file, or one from `openLedger`, which the runtime then closes. */
  readonly ledger?: string | Ledger;
  /** The one that the cell was loaded with. */
  readonly extension?: Extension;
  /** Run in real time even though robot and policy are both simulated. */
  readonly paced?: boolean;
}

export interface Runtime extends RuntimeBase {
  /**
   * One tick, for a host with its own loop. `nowMs` is any monotonic time. Without it the virtual clock
   * advances one period, and the paced clock is read. In real time, calls beyond the cell's rate do nothing.
   */
  tick(nowMs?: number): CommandPacket | null;
  /** Between ticks on the virtual clock: lets the policy answer and the recorder catch up. */
  settled(): Promise<void>;
  /** Whether the run has ended and the robot is at rest. */
  readonly done: boolean;
  /** Whether nothing more will happen unless a person acts. */
  readonly awaitsPerson: boolean;
}

type MakeSession = (options: SessionOptions) => Session;

async function openSession(make: MakeSession, options: SessionOptions, link: PolicyLink): Promise<Session> {
  try {
    const session = make(options);
    session.policy = link;
    await session.openFiles();
    return session;
  } catch (error) {
    // The host gets no runtime to close, and the connection is already open.
    if (options.greeting) await release(link, () => undefined);
    throw error;
  }
}

/** Builds a runtime on the calling thread, and makes the policy's first handshake. Nothing moves yet. */
export function createRuntime(options: RuntimeOptions): Promise<Runtime> {
  return stageRuntime(options, (sessionOptions) => new Session(sessionOptions));
}

/** For a story, which needs the session itself. It is not public, so no host can change a robot's charts. */
export async function stageRuntime(options: RuntimeOptions, make: MakeSession): Promise<Runtime> {
  const { cell, robot, seed = 0, faults = [] } = options;
  checkOptions(options, ["robot", "extension", "paced", "navigator", "armActions"]);
  if (typeof robot?.read !== "function" || typeof robot.write !== "function") {
    throw new InputError(
      "`robot` is no robot. Pass an object with `read` and `write`, or `await simulate(cell)`.",
    );
  }
  if (typeof options.ledger === "object" && typeof options.ledger?.append !== "function")
    throw new InputError("`ledger` is no ledger. Pass a file's name, or `await openLedger(file)`.");
  checkExtension(cell, options.extension);
  const policy = asPolicy(options.policy);
  const arm = armBehind(robot);
  const isVirtual =
    arm?.connection.isVirtual ?? (isSimulated(robot) && policy.simulated === true && !options.paced);
  const clock = isVirtual ? "virtual" : "paced";
  const view: HostView = new HostView((chart) => session.core.snapshotOf(chart));
  const inspect = options.inspect && withoutRepeats(betweenTicks(options.inspect, view));
  const papers = await readPapers(options);
  let greeting: Input | undefined;
  let deliver: Deliver = (input) => {
    greeting = input;
  };
  const cameras = new Cameras(cell, (input) => session.inbox.put(input));
  const link = new PolicyLink(policy, cell, cameras, (input, dueMs) => deliver(input, dueMs));
  const shakeHands = async (): Promise<void> => {
    link.handshake();
    await link.busy;
  };
  const feed = await arm?.openFrames();
  if (awaitsHandshake(papers)) await shakeHands();
  const policyLabel = labelOf(policy);
  const session = await openSession(
    make,
    { ...options, seed, faults, clock, inspect, policyLabel, papers, greeting },
    link,
  );
  deliver = session.deliver;
  for (const topic of TOPICS) {
    const outlet = view.topics[topic];
    session.stream(topic).subscribe((packet) => outlet.observed && outlet.post(detached(packet) as never));
  }
  session
    .stream("transition")
    .subscribe(({ machine }) => view.chartChanged(machine, session.core.snapshotOf(machine)));
  if (clock === "paced") warmUp(cell, session.kind);
  if (!greeting) await shakeHands();
  const shadow = await Shadow.open(options, view.streams, cameras);
  if (clock === "virtual") session.shadow = shadow;
  feed?.start((camera, frame, step) => {
    cameras.push(camera, frame);
    session.pictures?.arrived(camera, step);
  });
  view.deliver();

  let driving: Promise<void> | null = null;
  let closing: Promise<Summary> | null = null;
  const tick = (nowMs?: number): CommandPacket | null => {
    const command = session.tick(nowMs);
    view.deliver();
    return command;
  };
  const shutDown = async (): Promise<Summary> => {
    session.ending.interrupted = true;
    try {
      await (driving ?? (session.clock.started && drive(session, tick)));
      return await session.finish();
    } finally {
      session.core.close();
      await Promise.all([release(link, view.report), releaseRobot(robot, view.report)]);
      view.close();
    }
  };
  const close = (): Promise<Summary> => {
    // A listener may call this in the middle of a tick.
    closing ??= Promise.resolve().then(shutDown);
    return shadow?.conclude(closing) ?? closing;
  };
  const refuseIfTaken = (): void => {
    if (driving || closing)
      throw new InputError("This runtime is already running, or closed. Make a new one.");
  };
  return {
    ...view.streams,
    human: personFor(options, (request) => session.inbox.put({ type: "human", request })),
    trial: session.trial,
    executor: session.executor,
    pushFrame: (camera, frame) => cameras.push(camera, frame),
    get done() {
      return session.ending.done;
    },
    get awaitsPerson() {
      return session.core.awaitsPerson;
    },
    tick(nowMs) {
      refuseIfTaken();
      const command = session.clock.isEarly(nowMs) ? null : tick(nowMs);
      return command && detachedCommand(command);
    },
    async settled() {
      await settle(session);
      await session.recorder?.catchUp();
    },
    async run(runOptions = {}) {
      refuseIfTaken();
      checkRunOptions(runOptions);
      session.ending.limits = runOptions;
      driving = Promise.resolve().then(() => drive(session, tick));
      await driving.catch(() => undefined);
      return close();
    },
    close,
  };
}
