import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createAuditor, findStory, openRecord, runStory } from "../../dist/src/index.js";
import { CommandHash } from "../../dist/src/record/command-hash.js";
import { openRecorder } from "../../dist/src/record/recorder.js";

const scratch = mkdtempSync(join(tmpdir(), "reins-audit-"));
export const newFolder = () => mkdtempSync(join(scratch, "run-"));

export async function read(folder: string) {
  const record = await openRecord(folder);
  const messages = [];
  for await (const batch of record.messages()) messages.push(...batch);
  return { folder, header: record.header, messages, summary: record.summary };
}

export async function recorded(story) {
  const record = newFolder();
  await runStory(typeof story === "string" ? await findStory(story) : story, { record });
  return read(record);
}

export const packetsOf = (run, name: string) =>
  run.messages.flatMap(({ topic, packet }) => (topic === name ? [packet] : []));

/** Changes the packets that `pick` chooses, or drops them if `change` is null. */
export function edit(run, name: string, pick, change) {
  const messages = run.messages.flatMap((message) => {
    const { topic, packet } = message;
    if (topic !== name || !pick(packet)) return [message];
    const fields = typeof change === "function" ? change(packet) : change;
    return fields ? [{ topic, packet: { ...packet, ...fields } }] : [];
  });
  return { ...run, messages };
}

export const withSummary = (run, fields) => ({ ...run, summary: { ...run.summary, ...fields } });

export function withCell(run, change) {
  const cell = structuredClone(run.header.cell);
  change(cell);
  return { ...run, header: { ...run.header, cell } };
}

/** Covers the tracks, as a forger would. */
export function rehashed(run) {
  const hash = new CommandHash();
  for (const command of packetsOf(run, "command")) hash.add(command);
  return withSummary(run, { commandHash: hash.digest() });
}

/** A new MCAP file, whole and with valid checksums. */
export async function rewritten({ header, messages, summary }) {
  const folder = newFolder();
  const recorder = await openRecorder(folder, header);
  for (const { topic, packet } of messages) {
    recorder.write(topic, packet);
    if (recorder.behind) await recorder.catchUp();
  }
  await recorder.seal(summary);
  return folder;
}

export async function auditInMemory({ header, messages, summary }) {
  const auditor = await createAuditor(header);
  for (const { topic, packet } of messages) auditor.write(topic, packet);
  return auditor.finish({ complete: true, problem: null, summary });
}

export const brokenIn = ({ promises }) => Object.keys(promises).filter((name) => !promises[name].held);
