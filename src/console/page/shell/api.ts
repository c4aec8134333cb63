import type { Routes } from "../../protocol.ts";

export type Route = keyof Routes;
export type Query<R extends Route> = Routes[R]["query"];
export type Reply<R extends Route> = Routes[R]["reply"];

/** The ready story that this page shows in the place of the run. */
export const STORY = new URLSearchParams(location.search).get("story");

/** The server's answer to a request that would be as wrong a second time. */
export class Refusal extends Error {}

export function addressOf<R extends Route>(route: R, query: Query<R>): string {
  const search = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
  if (STORY !== null && route !== "stories") search.set("story", STORY);
  return `api/${route}?${search}`;
}

function lost(): never {
  throw new Error("The console's server does not answer. Is its command still running?");
}

export async function get<R extends Route>(address: string): Promise<Reply<R>> {
  const response = await fetch(address).catch(lost);
  const body = await response.json().catch(lost);
  if (response.ok) return body;
  throw new (response.status < 500 ? Refusal : Error)(body.error);
}
