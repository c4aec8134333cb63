import {
  asapScheduler,
  BehaviorSubject,
  concat,
  defer,
  filter,
  map,
  type Observable,
  observeOn,
  Subject,
} from "rxjs";
import type { BringUpView, NodeView, ProgressStreams } from "./api.ts";
import type { Progress } from "./runtime-node/messages.ts";

/** What watchers see. They hear of a change only after the supervisor's step, so they can never delay a revocation. */
export class Views {
  readonly nodes$: Observable<NodeView>;
  readonly state$: Observable<BringUpView>;
  readonly progress: ProgressStreams;
  private readonly packets = new Subject<Progress>();
  private readonly nodes = new Map<string, NodeView>();
  private readonly changes = new Subject<NodeView>();
  private readonly state = new BehaviorSubject<BringUpView>({ state: "STARTING", why: "" });

  constructor() {
    const later = this.changes.pipe(observeOn(asapScheduler));
    this.nodes$ = defer(() => concat([...this.nodes.values()], later));
    this.state$ = this.state.pipe(observeOn(asapScheduler));
    this.progress = {
      transitions$: this.streamOf("transitions$"),
      reasons$: this.streamOf("reasons$"),
      episodes$: this.streamOf("episodes$"),
      chunks$: this.streamOf("chunks$"),
    };
  }

  get stateNow(): string {
    return this.state.value.state;
  }

  showNode(view: NodeView): void {
    if (JSON.stringify(view) === JSON.stringify(this.nodes.get(view.name))) return;
    this.nodes.set(view.name, view);
    this.changes.next(view);
  }

  showState(view: BringUpView): void {
    this.state.next(view);
  }

  readonly showProgress = (progress: Progress): void => this.packets.next(progress);

  private streamOf<Name extends keyof Progress>(name: Name): Observable<NonNullable<Progress[Name]>> {
    return this.packets.pipe(
      map((progress) => progress[name]),
      filter(Boolean),
      observeOn(asapScheduler),
    );
  }

  complete(): void {
    this.packets.complete();
    this.changes.complete();
    this.state.complete();
  }
}
