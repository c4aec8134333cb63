import { z } from "zod";
import type { RunView } from "../data/run-view.ts";
import type { Routes } from "../protocol.ts";
import { Refused } from "./refused.ts";

const MAX_BUCKETS = 10_000;

const number = z.string().min(1).transform(Number).pipe(z.number());
const momentQuery = z.object({ t: number });
const stretchQuery = (joints: number) =>
  z
    .object({
      fromMs: number,
      toMs: number,
      buckets: number.pipe(z.int().min(1).max(MAX_BUCKETS)),
      joint: number.pipe(z.int().min(0).lt(joints)),
    })
    .refine(({ fromMs, toMs }) => fromMs <= toMs, { path: ["toMs"], error: "it is before fromMs" });

function parse<Query>(schema: z.ZodType<Query>, query: URLSearchParams): Query {
  const parsed = schema.safeParse(Object.fromEntries(query));
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new Refused(400, `The query's ${path.join(".")} is wrong: ${message}.`);
}

type Question<Reply> = (view: RunView, query: URLSearchParams) => Promise<Reply>;

const QUESTIONS: { [Name in Exclude<keyof Routes, "stories">]: Question<Routes[Name]["reply"]> } = {
  run: async (view) => view.info,
  status: (view) => view.status(),
  stretch: (view, query) => view.stretch(parse(stretchQuery(view.info.joints.length), query)),
  moment: (view, query) => view.moment(parse(momentQuery, query).t),
};

/** What may be asked of a run, by path. */
export const RUN_ROUTES: ReadonlyMap<string, Question<unknown>> = new Map(
  Object.entries(QUESTIONS).map(([name, question]) => [`/api/${name}`, question]),
);
