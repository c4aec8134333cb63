"""The example's policy on FetchReach with no Reins between them."""

import sys
from pathlib import Path

import numpy as np
from spies import fetch

sys.path.append(str(Path(__file__).parents[3] / "examples/gym"))
from policy import Reacher

first_seed, episodes, log = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
env = fetch(log)
for seed in range(first_seed, first_seed + episodes):
    obs, info = env.reset(seed=seed)
    reacher, plan, over = Reacher(), [], False
    while not over:
        plan = plan or list(reacher.act(env.render(), obs["achieved_goal"].astype(np.float32)))
        obs, _, terminated, truncated, info = env.step(plan.pop(0))
        over = terminated or truncated or info["is_success"]
env.close()
