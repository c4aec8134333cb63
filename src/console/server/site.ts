import type { RunView } from "../data/run-view.ts";
import { RUN_ROUTES } from "./questions.ts";
import { Refused } from "./refused.ts";
import { type Content, json } from "./reply.ts";
import { readyCards } from "./story-cards.ts";
import type { StoryShelf } from "./story-shelf.ts";
import { Turns } from "./turns.ts";

const MAX_QUESTIONS = 128;

/** What each path shows. */
export class Site {
  private readonly turns = new Turns(MAX_QUESTIONS, "The console is busy. Try again in a moment.");
  private shelf: Promise<StoryShelf> | null = null;

  constructor(
    private readonly files: ReadonlyMap<string, Content>,
    private readonly run: Promise<RunView> | null,
  ) {}

  async contentAt({ pathname, searchParams }: URL, hasLeft: () => boolean): Promise<Content> {
    if (pathname === "/api/stories") return json(await readyCards());
    const question = RUN_ROUTES.get(pathname);
    if (!question) return this.fileAt(pathname);
    const view = await this.viewOf(searchParams.get("story"));
    if (view) return this.turns.take(async () => json(hasLeft() ? null : await question(view, searchParams)));
    if (pathname === "/api/run") return json(null);
    throw new Refused(404, "This console was opened with no run. Add story=NAME.");
  }

  private fileAt(path: string): Content {
    const file = this.files.get(path);
    if (file) return file;
    if (path === "/") throw new Refused(500, "The console's page is not built. Run `npm run build`.");
    throw new Refused(404, "There is nothing at this path.");
  }

  private async viewOf(story: string | null): Promise<RunView | null> {
    if (story === null) return this.run;
    this.shelf ??= import("./story-shelf.ts").then(({ StoryShelf }) => new StoryShelf());
    return (await this.shelf).viewOf(story);
  }
}
