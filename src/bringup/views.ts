import { asapScheduler, BehaviorSubject, concat, defer, type Observable, observeOn, Subject } from "rxjs";
import type { BringUpView, NodeView } from "./api.ts";

/** What watchers see. They hear of a change only after the supervisor's step, so they can never delay a revocation. */
export class Views {
  readonly nodes$: Observable<NodeView>;
  readonly state$: Observable<BringUpView>;
  private readonly nodes = new Map<string, NodeView>();
  private readonly changes = new Subject<NodeView>();
  private readonly state = new BehaviorSubject<BringUpView>({ state: "STARTING", why: "" });

  constructor() {
    const later = this.changes.pipe(observeOn(asapScheduler));
    this.nodes$ = defer(() => concat([...this.nodes.values()], later));
    this.state$ = this.state.pipe(observeOn(asapScheduler));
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

  complete(): void {
    this.changes.complete();
    this.state.complete();
  }
}
