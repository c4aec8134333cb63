import { useEffect, useMemo, useState } from "preact/hooks";
import { addressOf, get, type Query, Refusal, type Reply, type Route } from "./api.ts";

const POLL_MS = 500;
const RETRY_MS = 2000;

export interface Answer<R extends Route> {
  /** The last good reply, which outlasts an error. Undefined until the first. */
  readonly reply?: Reply<R>;
  readonly error?: string;
}

interface Options<R extends Route> {
  /** The same query is asked again when this changes. */
  readonly version?: string;
  readonly pollWhile?: (reply: Reply<R>) => boolean;
}

/** Keeps one request in flight. Of those wanted meanwhile, only the newest is sent. */
class Asker<R extends Route> {
  private address = "";
  private isDue = false;
  private isBusy = false;
  private timer?: number;
  private answer: Answer<R> = {};

  constructor(
    private readonly show: (answer: Answer<R>) => void,
    private readonly pollWhile: Options<R>["pollWhile"],
  ) {}

  want(address: string): void {
    clearTimeout(this.timer);
    this.address = address;
    this.isDue = true;
    void this.serve();
  }

  readonly serve = async (): Promise<void> => {
    if (this.isBusy || !this.isDue || document.hidden) return;
    this.isDue = false;
    this.isBusy = true;
    const againInMs = await this.ask();
    this.isBusy = false;
    this.show(this.answer);
    if (this.isDue) void this.serve();
    else if (againInMs !== null) this.timer = window.setTimeout(() => this.want(this.address), againInMs);
  };

  private async ask(): Promise<number | null> {
    try {
      const reply = await get<R>(this.address);
      this.answer = { reply };
      return this.pollWhile?.(reply) ? POLL_MS : null;
    } catch (error) {
      this.answer = { ...this.answer, error: (error as Error).message };
      return error instanceof Refusal ? null : RETRY_MS;
    }
  }
}

export function useReply<R extends Route>(route: R, query: Query<R>, options: Options<R> = {}): Answer<R> {
  const [answer, setAnswer] = useState<Answer<R>>({});
  const asker = useMemo(() => new Asker<R>(setAnswer, options.pollWhile), []);
  const address = addressOf(route, query);
  useEffect(() => asker.want(address), [address, options.version]);
  useEffect(() => {
    document.addEventListener("visibilitychange", asker.serve);
    return () => document.removeEventListener("visibilitychange", asker.serve);
  }, []);
  return answer;
}
