"""Saves an untrained ACT with one camera, whose actions stay near the steady step.

Reads asked.json, and leaves in expected.json what the model answers to it with no server in between.
"""

import json
from pathlib import Path

import torch
from lerobot.configs import FeatureType, PolicyFeature
from lerobot.policies import make_pre_post_processors
from lerobot.policies.act.configuration_act import ACTConfig
from lerobot.policies.act.modeling_act import ACTPolicy
from steady_policy import STEP

STATE, IMAGE = "observation.state", "observation.images.front"

asked = json.loads(Path("asked.json").read_text())
state = torch.tensor([asked["state"]])
image = torch.tensor(asked["pixels"]).reshape(1, *asked["shape"]).permute(0, 3, 1, 2) / 255

torch.manual_seed(0)
config = ACTConfig(
    input_features={
        STATE: PolicyFeature(FeatureType.STATE, (6,)),
        IMAGE: PolicyFeature(FeatureType.VISUAL, tuple(image.shape[1:])),
    },
    output_features={"action": PolicyFeature(FeatureType.ACTION, (6,))},
    chunk_size=50,
    n_action_steps=50,
    dim_model=32,
    dim_feedforward=32,
    n_encoder_layers=1,
    use_vae=False,
    pretrained_backbone_weights=None,
    device="cpu",
)
policy = ACTPolicy(config)
statistics = {"action": {"mean": torch.tensor(STEP), "std": torch.full((6,), 5e-5)}}
preprocess, postprocess = make_pre_post_processors(config, dataset_stats=statistics)
for part in (policy, preprocess, postprocess):
    part.save_pretrained("checkpoint")

actions = postprocess(policy.predict_action_chunk(preprocess({STATE: state, IMAGE: image}))[0])
Path("expected.json").write_text(json.dumps(actions.tolist()))
