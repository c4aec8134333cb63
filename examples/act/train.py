"""Trains a small state-only ACT on recorded samples, and saves it as a LeRobot checkpoint."""

import argparse
import json
from pathlib import Path

import torch
from lerobot.configs import FeatureType, PolicyFeature
from lerobot.policies import make_pre_post_processors
from lerobot.policies.act.configuration_act import ACTConfig
from lerobot.policies.act.modeling_act import ACTPolicy
from lerobot.processor import PolicyProcessorPipeline
from lerobot.utils.constants import ACTION, OBS_ENV_STATE, OBS_STATE
from state_as_environment import StateAsEnvironment

BATCH = 32
PEAK_LEARNING_RATE = 2e-3
# In rad or m. Without a floor, normalising would blow up the noise on whatever does not move.
SMALLEST_STD = 1e-3

Samples = dict[str, torch.Tensor]


def read_samples(file: Path) -> Samples:
    samples = json.loads(file.read_text())
    return {
        OBS_STATE: torch.tensor([sample["state"] for sample in samples]),
        ACTION: torch.tensor([sample["actions"] for sample in samples]),
    }


def statistics_of(samples: Samples) -> dict[str, Samples]:
    rows = {key: values.flatten(end_dim=-2) for key, values in samples.items()}
    return {key: {"mean": row.mean(0), "std": row.std(0).clamp(SMALLEST_STD)} for key, row in rows.items()}


def small_act(samples: Samples) -> ACTConfig:
    _, chunk_size, width = samples[ACTION].shape
    state_shape = tuple(samples[OBS_STATE].shape[1:])
    return ACTConfig(
        input_features={
            OBS_STATE: PolicyFeature(FeatureType.STATE, state_shape),
            OBS_ENV_STATE: PolicyFeature(FeatureType.ENV, state_shape),
        },
        output_features={ACTION: PolicyFeature(FeatureType.ACTION, (width,))},
        chunk_size=chunk_size,
        n_action_steps=chunk_size,
        dim_model=64,
        n_heads=4,
        dim_feedforward=128,
        n_encoder_layers=1,
        dropout=0.0,
        use_vae=False,  # There is one demonstrator, so no style to encode.
        device="cpu",
    )


def fit(policy: ACTPolicy, preprocess: PolicyProcessorPipeline, samples: Samples, steps: int) -> None:
    optimizer = torch.optim.AdamW(policy.parameters(), weight_decay=policy.config.optimizer_weight_decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, PEAK_LEARNING_RATE, total_steps=steps)
    no_padding = torch.zeros(BATCH, policy.config.chunk_size, dtype=torch.bool)
    for step in range(1, steps + 1):
        picked = torch.randint(len(samples[ACTION]), (BATCH,))
        batch = preprocess({key: values[picked] for key, values in samples.items()})
        loss, _ = policy({**batch, "action_is_pad": no_padding})
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if step % 500 == 0 or step == steps:
            print(f"step {step}: loss {loss.item():.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("steps", type=int)
    arguments = parser.parse_args()

    torch.manual_seed(0)
    samples = read_samples(arguments.samples)
    policy = ACTPolicy(small_act(samples))
    preprocess, postprocess = make_pre_post_processors(policy.config, dataset_stats=statistics_of(samples))
    # Last, so that the copy is of the normalised state.
    preprocess.steps = [*preprocess.steps, StateAsEnvironment()]
    fit(policy, preprocess, samples, arguments.steps)
    for part in (policy, preprocess, postprocess):
        part.save_pretrained(arguments.checkpoint)


if __name__ == "__main__":
    main()
