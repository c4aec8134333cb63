"""Writes episodes, given as JSON on standard input, with LeRobot's own LeRobotDataset."""

import json
import sys
from pathlib import Path

import numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset

given = json.load(sys.stdin)
feature = {"dtype": "float32", "shape": (len(given["names"]),), "names": given["names"]}
features = {"action": feature, "observation.state": feature}
root = Path(sys.argv[1])
dataset = LeRobotDataset.create("reins/check", 30, features, root=root / "v3", use_videos=False)
for episode in given["episodes"]:
    for frame in episode:
        arrays = {key: np.array(values, np.float32) for key, values in frame.items()}
        dataset.add_frame({**arrays, "task": "reach"})
    dataset.save_episode()
dataset.finalize()

# LeRobot no longer writes version 2, so the same frames are laid out as its converter describes it.
frames = LeRobotDataset("reins/check", root=root / "v3").hf_dataset.with_format(None)
for index in range(len(given["episodes"])):
    rows = [row for row, episode in enumerate(frames["episode_index"]) if episode == index]
    frames.select(rows).to_parquet(root / f"v2/data/chunk-000/episode_{index:06d}.parquet")
info = json.loads((root / "v3/meta/info.json").read_text())
info["codebase_version"] = "v2.1"
info["features"]["action"]["names"] = {"motors": given["names"]}
(root / "v2/meta").mkdir()
(root / "v2/meta/info.json").write_text(json.dumps(info))
