import type { RunView } from "../data/run-view.ts";
import type { Routes } from "../protocol.ts";

/** The view checks each number, and a missing one must not pass for 0. */
function numberIn(query: URLSearchParams, name: string): number {
  return Number(query.get(name)?.trim() || Number.NaN);
}

type Question<Reply> = (view: RunView, query: URLSearchParams) => Promise<Reply>;

const QUESTIONS: { [Name in Exclude<keyof Routes, "stories">]: Question<Routes[Name]["reply"]> } = {
  run: async (view) => view.info,
  status: (view) => view.status(),
  stretch: (view, query) =>
    view.stretch({
      fromMs: numberIn(query, "fromMs"),
      toMs: numberIn(query, "toMs"),
      buckets: numberIn(query, "buckets"),
      joint: numberIn(query, "joint"),
    }),
  moment: (view, query) => view.moment(numberIn(query, "t")),
};

/** What may be asked of a run, by path. */
export const RUN_ROUTES: ReadonlyMap<string, Question<unknown>> = new Map(
  Object.entries(QUESTIONS).map(([name, question]) => [`/api/${name}`, question]),
);
