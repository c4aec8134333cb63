#!/usr/bin/env node
import { createRequire } from "node:module";
import { debuglog } from "node:util";
import { Command, CommanderError } from "commander";
import { InputError } from "../index.ts";
import { addAudit } from "./audit.ts";
import { addBasin } from "./basin.ts";
import { addCampaign } from "./campaign.ts";
import { addCharts } from "./charts.ts";
import { addCheck } from "./check.ts";
import { addInit } from "./init.ts";
import { addPromote } from "./promote.ts";
import { addRecordCommands } from "./record-commands.ts";
import { addRecover } from "./recover.ts";
import { addRollback } from "./rollback.ts";
import { addRun } from "./run.ts";
import { addServe } from "./serve.ts";
import { addSign } from "./sign.ts";
import { addStory } from "./story.ts";
import { addUp } from "./up.ts";
import { addValidate } from "./validate.ts";
import { addVerify } from "./verify.ts";
import { addView } from "./view.ts";
import { addWorker } from "./worker.ts";

const BAD_INPUT = 2;

const { version, description } = createRequire(import.meta.url)("reins/package.json");
const program = new Command("reins").description(description).version(version).exitOverride();
program.showHelpAfterError("Add --help to see what the command takes.");
for (const add of [
  addRun,
  addUp,
  addServe,
  addInit,
  addCheck,
  addBasin,
  addView,
  addRecordCommands,
  addPromote,
  addSign,
  addRollback,
  addRecover,
  addAudit,
  addStory,
  addCampaign,
  addValidate,
  addWorker,
  addVerify,
  addCharts,
])
  add(program);

// A reader such as `head` may close the pipe. That must not end a run before its robot has stopped.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof InputError || error instanceof CommanderError)) throw error;
  const isHelp = error instanceof CommanderError && error.exitCode === 0;
  if (error instanceof InputError) process.stderr.write(`${error.message}\n`);
  if (error.cause) debuglog("reins")("%O", error.cause);
  if (!isHelp && process.argv.includes("--json"))
    process.stdout.write(`${JSON.stringify({ error: error.message.replace(/^error: /, "") })}\n`);
  process.exitCode = isHelp ? 0 : BAD_INPUT;
}
