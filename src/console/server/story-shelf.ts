import { mkdtempSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Piscina } from "piscina";
import { readyStories } from "../../story/find-story.ts";
import type { Story } from "../../story/story.ts";
import { openRunView, type RunView } from "../data/run-view.ts";
import { Refused } from "./refused.ts";
import { cardOf } from "./story-cards.ts";
import { Turns } from "./turns.ts";

const MAX_KEPT = 8;
const MAX_WAITING = 4;
/** The simulator's memory is given back once nobody browses. */
const IDLE_THREAD_MS = 30_000;

interface Played {
  readonly record: string;
  readonly view: Promise<RunView>;
}

/** Plays ready stories on demand, and keeps the records that were last looked at. */
export class StoryShelf {
  private readonly folder = mkdtempSync(join(tmpdir(), "reins-console-"));
  private readonly stories = readyStories();
  /** The least recently used comes first. */
  private readonly kept = new Map<string, Played>();
  private readonly turns = new Turns(MAX_WAITING, "Other stories are being played. Try again in a moment.");
  private readonly thread = new Piscina({
    filename: createRequire(import.meta.url).resolve("#built/src/console/server/story-thread"),
    minThreads: 0,
    maxThreads: 1,
    idleTimeout: IDLE_THREAD_MS,
  });
  private plays = 0;

  constructor() {
    process.on("exit", () => rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 }));
  }

  async viewOf(name: string): Promise<RunView> {
    const story = (await this.stories).find((ready) => ready.name === name);
    if (!story) throw new Refused(404, "There is no ready story of that name. Pick one from the gallery.");
    const played = this.kept.get(name) ?? this.play(story);
    this.kept.delete(name);
    this.kept.set(name, played);
    const [oldest] = this.kept;
    if (this.kept.size > MAX_KEPT) void this.discard(...oldest);
    return played.view;
  }

  private play(story: Story): Played {
    const record = join(this.folder, String(this.plays++));
    const view = this.turns.take(async () => {
      await this.thread.run({ story, record });
      return openRunView(record, { story: await cardOf(story) });
    });
    view.catch(() => this.discard(story.name, { record, view }));
    return { record, view };
  }

  private async discard(name: string, { record, view }: Played): Promise<void> {
    if (this.kept.get(name)?.record === record) this.kept.delete(name);
    await Promise.allSettled([view.then((opened) => opened.close())]);
    await Promise.allSettled([rm(record, { recursive: true, force: true })]);
  }
}
