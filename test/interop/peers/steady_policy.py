"""The small servers' flags, and their policy, which notes its input and asks for one steady step."""

import argparse
import hashlib
import json
from pathlib import Path

import numpy as np

STEP = np.array([0.004, -0.003, 0.002, 0.001, -0.002, 0.003], dtype=np.float32)


def flags() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser()
    parser.add_argument("--host", required=True)
    parser.add_argument("--port", type=int, required=True)
    return parser


def describe(array: np.ndarray) -> dict[str, object]:
    content = (
        hashlib.sha256(array.tobytes()).hexdigest() if array.dtype == np.uint8 else array.ravel().tolist()
    )
    return {"dtype": str(array.dtype), "shape": array.shape, "content": content}


def answer(observation: dict[str, object], count: int) -> np.ndarray:
    """Leaves the observation, as Python decoded it, in seen.json."""
    # Not json.dumps, which json-numpy replaces.
    seen = json.JSONEncoder(default=describe).encode(observation)
    Path("seen.json").write_text(seen)
    if '"fail"' in seen:
        raise ValueError("the model was told to fail")
    return np.tile(STEP, (count, 1))
