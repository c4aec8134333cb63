import { writeFile } from "node:fs/promises";
import type { Command } from "commander";
import { type BasinSurvey, describeBasin, drawBasins, InputError, loadCell, surveyBasins } from "../index.ts";
import { EXTENSION_HELP, importExtension } from "./flags.ts";
import { conclude, JSON_HELP, type JsonFlag, table } from "./output.ts";

interface Flags extends JsonFlag {
  readonly extension?: string;
  readonly out?: string;
}

function describe({ stations }: BasinSurvey, out: string | undefined): string {
  const next = out ? `The picture is in ${out}.` : "Add --out FILE.svg to see why the rest is outside.";
  return `${table(stations.map((one) => [one.station, describeBasin(one)]))}\n${next}`;
}

async function showBasins(source: string, flags: Flags): Promise<void> {
  const { out } = flags;
  if (out !== undefined && !out.endsWith(".svg"))
    throw new InputError(`--out ${out}: the picture is an SVG. Give a name that ends in .svg.`);
  const survey = surveyBasins(await loadCell(source, { extension: await importExtension(flags.extension) }));
  if (out)
    await writeFile(out, drawBasins(survey)).catch((error: Error) => {
      throw new InputError(`--out ${out}: it cannot be written (${error.message}). Give another file.`);
    });
  const passed = survey.stations.every(({ holdsStation }) => holdsStation);
  conclude(flags, survey, () => describe(survey, out), passed);
}

export function addBasin(program: Command): void {
  program
    .command("basin")
    .description("compute and draw where a mobile base must stand for the arm to work")
    .argument("[cell]", "a ready cell's name, or a cell file", "deliver")
    .option("--extension <file>", EXTENSION_HELP)
    .option("--out <file>", "an SVG file for the picture")
    .option("--json", JSON_HELP)
    .action(showBasins);
}
