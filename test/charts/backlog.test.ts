import { expect, it } from "vitest";
import { loadCell } from "../../src/index.ts";
import { creep, World } from "./world.ts";

it("lets 8 chunks wait behind the one that is being checked, and drops the next", async () => {
  const world = new World(await loadCell("follow")).calm({ policy: null });
  world.until(() => world.requests.length > 0);
  const [request] = world.requests;
  for (let sequence = 1; sequence <= 10; sequence++)
    world.reply(creep(request), request, { chunkId: `burst-${sequence}`, sequence });
  world.run(100);
  const dropped = world.chunks.filter(({ reasons }) => reasons.includes("INPUT_OVERFLOW"));
  expect(dropped.map(({ chunkId }) => chunkId)).toEqual(["burst-10"]);
});
