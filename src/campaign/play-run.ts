import { rm } from "node:fs/promises";
import type { Observable } from "rxjs";
import { TOPICS, type Topic, type Topics } from "../../actors/packets.ts";
import { createAuditor } from "../audit/auditor.ts";
import { messageOf } from "../errors.ts";
import type { Streams } from "../runtime/host-view.ts";
import type { Summary } from "../runtime/summary.ts";
import { isAchieved } from "../sim/simulator.ts";
import { runStory } from "../story/run-story.ts";
import type { CheckedStory } from "../story/story.ts";
import { ContactProbe } from "./contact-probe.ts";
import type { ContactResult } from "./contact-result.ts";
import { type Case, type Kit, loadedFor, variantOf } from "./plan.ts";
import { FALSE_SUCCESS, type RunResult } from "./run-result.ts";
import { storyOf } from "./story-of.ts";

type Played = Omit<RunResult, "version" | "index" | "cell" | "seed" | "params" | "faults" | "person">;

function figuresOf(
  { figures: { cards, timeMs } }: Summary,
  contact: ContactResult | null,
): RunResult["figures"] {
  const peaks = {
    durationS: [timeMs / 1000],
    actionAgeMs: cards.flatMap(({ actionAgeMs }) => actionAgeMs?.max ?? []),
    fallbackLatencyMs: cards.flatMap(({ fallbackLatencyMs }) => fallbackLatencyMs?.max ?? []),
    forceChangeN: cards.flatMap(({ peakForceChangeN }) => peakForceChangeN ?? []),
    contactForceN: contact ? [contact.peakForceN] : [],
  };
  return Object.fromEntries(
    Object.entries(peaks).flatMap(([name, values]) => {
      const peak = Math.max(...values);
      return Number.isFinite(peak) ? [[name, peak]] : [];
    }),
  );
}

async function playAudited(
  story: CheckedStory,
  loaded: ReturnType<typeof loadedFor>,
  planned?: Case,
  record?: string,
): Promise<Played> {
  const { skill = "", seed, faults } = story;
  const header = { cell: loaded.cell, skill, seed, faults, policy: "scripted stand-in" };
  const auditor = await createAuditor({ ...header, clock: "virtual", receiveOnly: false });
  const problems = new Set<string>();
  const probe = loaded.cell.contact ? new ContactProbe(loaded.cell, planned?.plotted ?? false) : null;
  const watch = (streams: Streams): void => {
    probe?.watch(streams);
    streams.errors$.subscribe((error) => problems.add(`It threw: ${messageOf(error)}`));
    for (const topic of TOPICS)
      (streams[`${topic}s$`] as Observable<Topics[Topic]>).subscribe((packet) =>
        auditor.write(topic, packet),
      );
  };
  // An interrupt may have left half of it.
  if (record) await rm(record, { recursive: true, force: true });
  const { summary } = await runStory(story, { loaded, watch, record });
  const audit = auditor.finish({ complete: true, problem: null, summary });
  const promises = Object.entries(audit.promises);
  for (const [name, { held, first }] of promises)
    if (held === false) problems.add(`${name} broke${first ? ` at ${first.t} ms: ${first.message}` : "."}`);
  if (!audit.passed && problems.size === 0) problems.add("The audit did not pass it.");
  const inserted = summary.truth ? isAchieved(summary.truth) : null;
  if (summary.outcome === "succeeded" && inserted === false) problems.add(FALSE_SUCCESS);
  const contact = probe?.result() ?? null;
  return {
    idleFaults: [...summary.idleFaults],
    outcome: summary.outcome,
    success: problems.size === 0 && summary.outcome === story.expect.outcome,
    inserted,
    cause: summary.cause?.code ?? null,
    reasons: Object.keys(summary.reasons),
    commandHash: summary.commandHash,
    figures: figuresOf(summary, contact),
    contact,
    promises: Object.fromEntries(promises.map(([name, { held }]) => [name, held === true])),
    problems: [...problems],
  };
}

function thrown(error: unknown): Played {
  const nothing = { idleFaults: [], cause: null, reasons: [], commandHash: null, figures: {}, promises: {} };
  return {
    ...nothing,
    inserted: null,
    contact: null,
    outcome: "threw",
    success: false,
    problems: [`It threw: ${messageOf(error)}`],
  };
}

/** Plays one run as a story, and audits it in memory. */
export async function playRun(kit: Kit, index: number, record?: string): Promise<RunResult> {
  const variant = variantOf(kit.plan, index);
  const story = storyOf(kit, index);
  const { seed, faults, inputs } = story;
  const played = await playAudited(story, loadedFor(kit, variant), kit.plan.cases?.[index], record).catch(
    thrown,
  );
  const { label: cell, params } = variant;
  return { version: 1, index, cell, seed, params, faults, person: inputs.length > 0, ...played };
}
