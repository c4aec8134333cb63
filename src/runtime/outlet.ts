import { Observable, type Observer, type Operator, Subject, type Subscription } from "rxjs";

export type OnError = (error: unknown) => void;
type Listener<Value> = Partial<Observer<Value>> | ((value: Value) => void) | null;

/** Calls a host's function, and reports what it throws or rejects with. */
export function guarded<Value>(
  listener: (value: Value) => unknown,
  onError: OnError,
): (value: Value) => void {
  return (value) => {
    try {
      const result = listener(value);
      if (result instanceof Promise) result.catch(onError);
    } catch (error) {
      onError(error);
    }
  };
}

/** RxJS rethrows a subscriber's error as an uncaught exception. Here, piped or not, it goes to `onError`. */
class GuardedObservable<Value> extends Observable<Value> {
  constructor(
    private readonly inner: Observable<Value>,
    private readonly onError: OnError,
  ) {
    super();
  }

  override lift<Result>(operator?: Operator<Value, Result>): Observable<Result> {
    return new GuardedObservable(this.inner.lift(operator), this.onError);
  }

  override subscribe(listener?: Listener<Value>): Subscription {
    // One of RxJS's own subscribers, which must stay linked so that it can unsubscribe.
    if (listener && "unsubscribe" in listener && !(listener instanceof Subject))
      return this.inner.subscribe(listener);
    const observer = typeof listener === "function" ? { next: listener } : (listener ?? {});
    return this.inner.subscribe({
      next: guarded((value: Value) => observer.next?.(value), this.onError),
      error: guarded((error) => (observer.error ? observer.error(error) : this.onError(error)), this.onError),
      complete: () => guarded(() => observer.complete?.(), this.onError)(undefined),
    });
  }
}

/** A stream for the host. Values wait until the tick is over, so no listener runs inside it. */
export class Outlet<Value> {
  readonly stream: Observable<Value>;
  private readonly subject = new Subject<Value>();

  constructor(
    private readonly mail: (() => void)[],
    onError: OnError,
  ) {
    this.stream = new GuardedObservable(this.subject.asObservable(), onError);
  }

  get observed(): boolean {
    return this.subject.observed;
  }

  post(value: Value): void {
    if (this.subject.observed) this.mail.push(() => this.subject.next(value));
  }

  complete(): void {
    this.subject.complete();
  }
}
