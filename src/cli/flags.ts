import { pathToFileURL } from "node:url";
import { InvalidArgumentError } from "commander";
import { type Extension, InputError } from "../index.ts";

export function wholeNumber(least: number, most = 2 ** 32 - 1): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function positiveSeconds(text: string): number {
  if (/^[\d.e+-]+$/i.test(text) && Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Give a number of seconds above 0 with no unit, such as 2.5.");
}

export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export const EXTENSION_HELP = "a module that exports an `extension` with your own guards and skills";

export async function importExtension(file: string | undefined): Promise<Extension | undefined> {
  if (file === undefined) return undefined;
  const module = await import(pathToFileURL(file).href).catch((error: Error) => {
    throw new InputError(
      `--extension ${file}: it cannot be loaded (${error.message}). Give a JavaScript module.`,
    );
  });
  if (module.extension) return module.extension;
  throw new InputError(`--extension ${file}: it has no export named \`extension\`. Add one.`);
}
