import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import type { Launch } from "../../actors/bringup/host.ts";
import { type FixedPlaceholders, fillPlaceholders } from "../../actors/bringup/placeholders.ts";
import type { NodeSettings } from "../../actors/cell/bringup.ts";
import { InputError } from "../errors.ts";
import type { BringUpOptions } from "./api.ts";
import { portsOf } from "./probes/address.ts";
import { checkPrograms, type Planned } from "./process/index.ts";
import { runtimeProgram } from "./runtime-node/messages.ts";

export const logFileOf = (out: string, name: string): string => join(out, "logs", `${name}.log`);

/** Fills in the placeholders of a cell's nodes. */
export class Programs {
  private readonly fixed: FixedPlaceholders;
  private readonly folder: string;

  constructor({ cell, cellFile, out }: BringUpOptions) {
    this.folder = cell.folder;
    this.fixed = {
      node: process.execPath,
      reins: createRequire(import.meta.url).resolve("#built/src/cli/main"),
      example: dirname(createRequire(import.meta.url).resolve("#built/src/bringup/example/estimator")),
      out: resolve(out),
      rateHz: String(cell.robot.rateHz),
      ...(cellFile && { cell: resolve(cellFile) }),
    } as FixedPlaceholders;
  }

  /** `missing` lists the placeholders that have no value, and so stayed as they were. */
  of(name: string, node: NodeSettings, evidence: Launch["evidence"]): Filled {
    const missing: string[] = [];
    const fill = (text: string): string => {
      const filled = fillPlaceholders(text, this.fixed, evidence);
      missing.push(...filled.missing);
      return filled.text;
    };
    const program = {
      name,
      command: node.command?.map(fill) ?? [process.execPath, runtimeProgram()],
      cwd: resolve(this.folder, fill(node.cwd ?? ".")),
      env: Object.fromEntries(Object.entries(node.env).map(([key, value]) => [key, fill(value)])),
      stopHook: node.stop.command?.map(fill),
      ports: portsOf(node),
    };
    return { program, fill, missing };
  }

  /** Refuses a missing executable or folder, or a port in use, before anything starts. */
  async check(nodes: Readonly<Record<string, NodeSettings>>): Promise<void> {
    const planned = Object.entries(nodes).map(([name, node]) => {
      const { program, missing } = this.of(name, node, {});
      if (missing.includes("cell"))
        throw new InputError(`The node "${name}" uses {cell}, and no file is known. Pass \`cellFile\`.`);
      // What depends on another node's evidence, or lies in the new folder, can be checked only at its start.
      const places = [program.command[0], program.cwd, program.stopHook?.[0] ?? ""];
      const marks = [...missing.map((word) => `{${word}}`), `${this.fixed.out}/`];
      const isLater = places.some((place) => marks.some((mark) => `${place}/`.includes(mark)));
      return isLater ? { name, command: [process.execPath], ports: program.ports } : program;
    });
    await checkPrograms(planned);
  }
}

export interface Filled {
  readonly program: Planned & { readonly cwd: string };
  fill(text: string): string;
  readonly missing: readonly string[];
}
