import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadRobotModel } from "../../../src/model/load-model.ts";
import { meshVertices } from "../../../src/model/mesh.ts";
import { numbersIn } from "../../../src/model/xml.ts";
import { mutateBytes, mutateText, pick } from "../mutate.ts";
import { ROOT, SAMPLES, type Target, type Trial } from "../target.ts";

/** The cell's loader and `reins init` put these errors in an InputError. Each begins with its file or a name. */
const refusal = /^(\/|The model|The joint|The link|There is no)/;

function description(source: string, main: string, parts: readonly string[]): Target {
  const open = (folder: string): Trial => {
    cpSync(source, folder, { recursive: true });
    return async (random) => {
      const file = join(folder, pick(random, parts));
      const text = readFileSync(file, "utf8");
      writeFileSync(file, mutateText(random, text));
      try {
        const model = await loadRobotModel({ file: join(folder, main), tool: "tool" });
        JSON.stringify(model, (key, value) => {
          assert(typeof value !== "number" || Number.isFinite(value), `its ${key} is ${value}`);
          return value;
        });
      } finally {
        writeFileSync(file, text);
      }
    };
  };
  return { share: 0.05, refusal, open };
}

function meshes(): Trial {
  const names = ["text.stl", "binary.stl", "corner.obj", "corner.dae"];
  const samples = names
    .map((name) => join(SAMPLES, "robot", name))
    .map((file) => [file, readFileSync(file)] as const);
  return (random) => {
    const [file, bytes] = pick(random, samples);
    const changed = pick(random, [
      mutateBytes(random, bytes),
      Buffer.from(mutateText(random, String(bytes))),
    ]);
    const values = numbersIn(meshVertices(file, changed));
    assert(values.length % 3 === 0 && values.every(Number.isFinite));
  };
}

export const modelTargets: Record<string, Target> = {
  urdf: description(join(SAMPLES, "robot"), "robot.urdf", ["robot.urdf", "robot.urdf", "robot.srdf"]),
  mjcf: description(join(ROOT, "cells/models"), "gripper/robot.xml", [
    "arm.xml",
    "gripper/robot.xml",
    "gripper/tool.xml",
  ]),
  mesh: { share: 0.5, refusal, open: meshes },
};
