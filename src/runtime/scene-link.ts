import type { Bus } from "../../actors/bus.ts";
import type { Robot } from "../../actors/ports.ts";
import { messageOf } from "../errors.ts";
import { within } from "../within.ts";
import type { Ending } from "./ending.ts";
import type { Inbox } from "./inbox.ts";

const RESET_TIMEOUT_MS = 30_000;

/** Between episodes: gets the scene reset, and tells the core whether a person is there. */
export class SceneLink {
  /** Set while a run on the virtual clock has to wait for the reset. */
  busy: Promise<void> | null = null;
  /** The episode whose scene the core has just asked for. */
  private wanted: number | null = null;
  private attended = false;
  private asked = 0;
  private abort = new AbortController();

  constructor(
    private readonly robot: Robot,
    private readonly inbox: Inbox,
    bus: Bus,
  ) {
    bus.signal$.subscribe(({ signal }) => {
      if (signal.type === "scene.ask") this.wanted = signal.episode;
    });
  }

  /** Call between ticks. */
  serve(attended: boolean): void {
    const { wanted, inbox } = this;
    if (attended !== this.attended) inbox.put({ type: "attendance", attended });
    this.attended = attended;
    if (wanted === null) return;
    this.wanted = null;
    if (this.robot.resetScene) this.reset(wanted);
    else if (!attended) inbox.put({ type: "scene.reset" });
  }

  /** Waits for the reset, unless the run is interrupted. */
  async settled(ending: Pick<Ending, "waitFor">): Promise<void> {
    await ending.waitFor(this);
    if (this.busy) this.abandon();
  }

  /** Nothing more is heard of a reset that is under way, and its timer no longer keeps the process alive. */
  abandon(): void {
    this.asked++;
    this.busy = null;
    this.abort.abort();
    this.abort = new AbortController();
  }

  private reset(episode: number): void {
    this.abandon();
    const { asked } = this;
    const finish = (input: Parameters<Inbox["put"]>[0]): void => {
      if (asked !== this.asked) return;
      this.busy = null;
      this.inbox.put(input);
    };
    const fail = (error: unknown): void =>
      finish({ type: "watchdog", code: "DRIVER_FAILED", message: `resetScene failed: ${messageOf(error)}` });
    const succeed = (): void => finish({ type: "scene.reset" });
    try {
      const pending = this.robot.resetScene?.(episode);
      if (pending) this.busy = within(pending, this.abort, RESET_TIMEOUT_MS).then(succeed, fail);
      else succeed();
    } catch (error) {
      fail(error);
    }
  }
}
