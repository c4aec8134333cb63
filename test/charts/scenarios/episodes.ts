import { expect } from "vitest";
import { givesUp, possible } from "../../../src/testing/task/task-paths.ts";
import { causedBy } from "../causes.ts";
import { creep } from "../world.ts";
import { HOLDS } from "./task.ts";

const ANSWERING = { reportsArrive: true, policyConnects: true, policy: creep };
const resetScene = (world) => world.inputs.push({ type: "scene.reset" });

function playTheEpisode(world) {
  world.facts = { doorShut: true, finished: true, counted: true };
  world.until(() => world.core.bus.card === "episode-reset");
  resetScene(world);
}

export const episodicTask = {
  chart: "task",
  episodes: 1,
  recovered: { facts: { doorShut: true } },
  ...causedBy(
    {
      ...HOLDS,
      start: (world) => world.connect(),
      evidence(world, { event: { facts } }) {
        Object.assign(world, ANSWERING, { facts });
        if (facts.sceneReady === true) resetScene(world);
        if (facts.episodeOver === true) world.person("verdict", { verdict: "failure" });
        if (facts.episodesRemain === false) playTheEpisode(world);
      },
      "card.failed": (world) => Object.assign(world, ANSWERING, { trembling: true }),
    },
    (step) => possible(step) && step.taken.length > 0,
  ),
  // The world knows more facts than the sample that stands for it.
  sameKind: (move, step) =>
    step.event.type === "evidence" ? String(move.taken) === String(step.taken) : undefined,
  mustBeLast: givesUp,
};

/** Only a run of episodes takes this transition of the fallback chart. */
export const episodicFallback = {
  chart: "fallback",
  episodes: 1,
  recovered: { facts: { doorShut: true } },
  ...causedBy({
    "episode.started"(world) {
      Object.assign(world, ANSWERING).connect();
      playTheEpisode(world);
    },
  }),
  finally: (world) => expect(world.core.bus.card).toBe("work"),
};
