import type { Cell } from "../../../actors/cell/cell.ts";
import { messageOf } from "../../errors.ts";
import { firstStateNames } from "../../policy/observe.ts";
import { type Observation, PolicyLost } from "../../policy/policy.ts";
import type { Address } from "../address.ts";
import { float, instance, named, ndarray, pickle, tuple } from "../codecs/pickle.ts";
import { committedOf, type Wire } from "../wire.ts";
import { Service } from "./service.ts";
import { type LerobotSettings, lerobotSettings } from "./settings.ts";
import { decodeTimedActions } from "./timed-actions.ts";

const HELPERS = "lerobot.async_inference.helpers";
const IMAGES = "observation.images.";

const cameraOf = (key: string): string => (key.startsWith(IMAGES) ? key.slice(IMAGES.length) : key);

const taskKeyOf = (cell: Cell): string => cell.observation.promptKey ?? "task";

/** The server looks each image up among its policy's before it applies `rename_map`, so images are renamed here. */
function imageName(key: string, { rename }: LerobotSettings): string {
  return cameraOf(rename[IMAGES + cameraOf(key)] ?? key);
}

/** State, images and the task share one dict, so a joint cannot go under a name that is taken. */
function stateKeys(names: readonly string[], cell: Cell, settings: LerobotSettings): string[] {
  const taken = new Set([
    taskKeyOf(cell),
    ...Object.entries(cell.cameras).map(([camera, { key = camera }]) => imageName(key, settings)),
  ]);
  return names.map((name, index) => {
    const key = taken.has(name) ? `${name}.${index}` : name;
    taken.add(key);
    return key;
  });
}

function encodeSetup(settings: LerobotSettings, names: readonly string[], cell: Cell): Buffer {
  // The server resizes each image to what its policy wants, and never reads the shape given here.
  const images = Object.entries(cell.cameras).map(
    ([camera, { key = camera, size: [width, height] = [0, 0] }]) => [
      IMAGES + imageName(key, settings),
      { dtype: "image", shape: tuple(height, width, 3), names: ["height", "width", "channels"] },
    ],
  );
  const state = { dtype: "float32", shape: tuple(names.length), names };
  return pickle(
    instance(named(HELPERS, "RemotePolicyConfig"), {
      policy_type: settings.type,
      pretrained_name_or_path: settings.checkpoint,
      lerobot_features: { "observation.state": state, ...Object.fromEntries(images) },
      actions_per_chunk: settings.actionsPerChunk,
      device: settings.device,
      rename_map: Object.fromEntries(
        Object.entries(settings.rename).filter(([from]) => !from.startsWith(IMAGES)),
      ),
    }),
  );
}

function encodeObservation(
  observation: Observation,
  timestampS: number,
  timestep: number,
  cell: Cell,
  settings: LerobotSettings,
): Buffer {
  const { state, stateNames, images, prompt } = observation;
  const values = Object.fromEntries([
    ...stateNames.map((name, index) => [name, float(state[index])]),
    ...Object.entries(images).map(([key, image]) => [imageName(key, settings), ndarray(image)]),
  ]);
  return pickle(
    instance(named(HELPERS, "TimedObservation"), {
      timestamp: float(timestampS),
      timestep,
      observation: { ...values, [taskKeyOf(cell)]: prompt, ...committedOf(observation, ndarray) },
      // Otherwise the server drops an observation that is like the last.
      must_go: true,
    }),
  );
}

export function open(address: Address, cell: Cell): Wire {
  const settings = lerobotSettings(address, cell);
  let service: Service | undefined;
  let stateNames = stateKeys(firstStateNames(cell), cell, settings);
  let loaded = false;
  /** The last observation that got actions. */
  let answered: Buffer | null = null;
  let timestep = 0;

  async function load(from: Service, signal: AbortSignal): Promise<void> {
    await from
      .setUp(encodeSetup(settings, stateNames, cell), signal, settings.loadTimeoutMs)
      .catch((error) => {
        throw new Error(
          `it did not load the ${settings.type} checkpoint "${settings.checkpoint}" (see policy.lerobot): ${messageOf(error)}`,
        );
      });
  }

  return {
    async connect(signal) {
      if (!service?.unbroken) {
        service?.close();
        service = new Service(address);
        loaded = false;
      }
      const current = service;
      await current.ready(signal, cell.policy.connectTimeoutMs);
      // A new connection may lead to the same process. One that was restarted has no model, and replies empty.
      // The server itself waits two seconds before an empty reply.
      const probe = AbortSignal.any([
        signal,
        AbortSignal.timeout(Math.ceil(cell.policy.replyTimeoutMs) + 2000),
      ]);
      loaded ||= answered !== null && (await current.ask(answered, probe)).length > 0;
      if (!loaded) await load(current, signal);
      loaded = true;
      return { checkpoint: settings.checkpoint };
    },
    async infer(observation, signal) {
      if (!service?.unbroken) throw new PolicyLost("the connection was lost");
      if (observation.state.length !== stateNames.length) {
        [stateNames, loaded, answered] = [stateKeys(observation.stateNames, cell, settings), false, null];
        throw new PolicyLost("this card's state has another width, so the server is set up again");
      }
      const sentS = Date.now() / 1000;
      const request = encodeObservation({ ...observation, stateNames }, sentS, timestep++, cell, settings);
      const reply = await service.ask(request, signal);
      if (reply.length === 0) {
        const hint = Object.keys(cell.cameras).length === 0 ? ", such as a missing image" : "";
        throw new Error(`its reply is empty, which means an error that only the server's log shows${hint}`);
      }
      const { actions, timestampS } = decodeTimedActions(reply);
      const offMs = Math.round(1000 * (sentS - timestampS));
      if (offMs !== 0) throw new Error(`its actions are stale: they answer an observation ${offMs} ms older`);
      answered = request;
      return actions;
    },
    close: () => service?.close(),
  };
}
