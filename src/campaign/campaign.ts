import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { makeKit } from "./make-kit.ts";
import { type CampaignOptions, checkCampaignOptions } from "./options.ts";
import { renderReport } from "./report/report.ts";
import { Runner } from "./runner.ts";
import { type CampaignFigures, Tally } from "./tally.ts";

export interface CampaignResult extends CampaignFigures {
  /** Of this summary's format. */
  readonly version: 1;
  /** Every run was played, and none broke a promise, threw or claimed a false success. */
  readonly passed: boolean;
  readonly complete: boolean;
  /** As planned. `overall.runs` says how many were played. */
  readonly runs: number;
  /** How many an earlier call had played. */
  readonly resumed: number;
  readonly planHash: string;
  readonly folder: string;
  /** The HTML file. */
  readonly report: string;
}

/**
 * Plays many simulated runs over seeds, faults and parameters, and audits each.
 * @throws InputError if an option or a cell is wrong, the folder is in use or has another plan, or Redis is out of reach.
 */
export async function runCampaign(given: CampaignOptions = {}): Promise<CampaignResult> {
  const options = checkCampaignOptions(given);
  const kit = await makeKit(options);
  const tally = new Tally();
  const runner = new Runner("campaign", kit, options, (result) => tally.add(result));
  return runner.run(async () => {
    const { resumed, planHash, folder } = runner;
    const { runs } = kit.plan;
    const complete = tally.overall.runs === runs;
    const passed = complete && tally.overall.failures === 0;
    const report = join(folder, "report.html");
    const head = { version: 1 as const, passed, complete, runs, resumed, planHash, folder, report };
    const result = { ...head, ...tally.summary() };
    await writeFile(report, renderReport(result, kit.plan));
    return result;
  });
}
