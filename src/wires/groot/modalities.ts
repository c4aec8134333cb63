import { z } from "zod";
import type { Image, Observation } from "../../policy/policy.ts";
import { fieldsOf, type NdArray } from "../codecs/arrays.ts";
import { parseJson } from "../codecs/json.ts";

const modalitySchema = z.object({
  modality_keys: z.array(z.string().max(200)).max(64),
  delta_indices: z.array(z.number()).max(1000).default([0]),
});

/** The keys that the server's policy takes and gives. Null where it does not say. */
export interface Modalities {
  readonly video: readonly string[] | null;
  readonly state: readonly string[] | null;
  readonly action: readonly string[] | null;
  readonly language: readonly string[] | null;
  /** Whether its arrays are `.npy` files, and not msgpack-numpy's maps. The two came with different markers. */
  readonly npy: boolean;
}

function keysOf(config: Record<string, unknown>, modality: string): string[] | null {
  if (!config[modality]) return null;
  const { as_json: json = config[modality] } = fieldsOf(config[modality]);
  const parsed = modalitySchema.safeParse(typeof json === "string" ? parseJson(json) : json);
  if (!parsed.success) throw new Error("its modality config is malformed");
  const { modality_keys: keys, delta_indices: steps } = parsed.data;
  if (modality !== "action" && keys.length > 0 && steps.length > 1)
    throw new Error(
      `it wants ${steps.length} past steps of ${modality}, and Reins sends only the present one`,
    );
  return keys;
}

export function readModalities(reply: unknown): Modalities {
  const config = fieldsOf(reply);
  const [video, state, action, language] = ["video", "state", "action", "language"].map((modality) =>
    keysOf(config, modality),
  );
  const npy = Object.values(config).some((entry) => fieldsOf(entry).__ModalityConfig_class__);
  return { video, state, action, language, npy };
}

/** The config has no widths. Unless the cell gives the keys, a gripper takes one number, and arms share the rest. */
function splitState({ vectors, state }: Observation, keys: readonly string[]): (readonly number[])[] {
  if (keys.every((key) => Object.hasOwn(vectors, key))) return keys.map((key) => vectors[key]);
  if (keys.length === 1) return [state];
  const isGripper = (key: string): boolean => key.includes("gripper");
  const arms = keys.filter((key) => !isGripper(key));
  const armWidth = (state.length - (keys.length - arms.length)) / arms.length;
  const areAlike = new Set(arms.map((key) => key.replace(/left|right/, ""))).size === 1;
  if (!areAlike || !Number.isInteger(armWidth) || armWidth < 1)
    throw new Error(
      `it wants the state as ${keys.join(", ")}. Give these keys under the cell's \`observation\``,
    );
  const rest = [...state];
  return keys.map((key) => rest.splice(0, isGripper(key) ? 1 : armWidth));
}

/** Every array is a batch of one, with one step. */
export function observationFor(
  observation: Observation,
  modalities: Modalities,
  encode: (array: NdArray) => unknown,
): object {
  const { images, vectors, prompt } = observation;
  const stateKeys = modalities.state ?? Object.keys(vectors);
  const frame = ({ data, shape }: Image): unknown => encode({ data, shape: [1, 1, ...shape] });
  const state = splitState(observation, stateKeys).map((values, index) => [
    stateKeys[index],
    encode({ data: Float32Array.from(values), shape: [1, 1, values.length] }),
  ]);
  return {
    video: Object.fromEntries(
      (modalities.video ?? Object.keys(images)).map((key) => [key, frame(images[key])]),
    ),
    state: Object.fromEntries(state),
    language: Object.fromEntries((modalities.language ?? ["task"]).map((key) => [key, [[prompt]]])),
  };
}
