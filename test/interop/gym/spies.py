"""Environments that write down, as JSON lines, what they were asked and what they showed."""

import hashlib
import json

import gymnasium
import numpy as np
from scipy.spatial.transform import Rotation


def note(log, **line):
    with open(log, "a") as file:
        print(json.dumps(line), file=file)


class Spy(gymnasium.Wrapper):
    def __init__(self, env, log, black):
        super().__init__(env)
        self.log, self.black = log, black

    def reset(self, *, seed=None, options=None):
        note(self.log, seed=seed)
        return super().reset(seed=seed)

    def step(self, action):
        result = super().step(action)
        note(self.log, action=action.tolist(), success=bool(result[4].get("is_success")))
        return result

    def render(self):
        image = super().render() * np.uint8(not self.black)
        note(self.log, image=hashlib.sha256(image.tobytes()).hexdigest()[:32])
        return image


def fetch(log, black=False):
    return Spy(
        gymnasium.make("gymnasium_robotics:FetchReach-v4", render_mode="rgb_array", width=160, height=160),
        log,
        black,
    )


class LiberoShaped:
    """LIBERO's calls and keys, around a tool that makes half of each step. It is done after 12 steps."""

    def __init__(self, log):
        self.log = log

    def seed(self, seed):
        note(self.log, seed=seed)
        self.random = np.random.default_rng(seed)

    def reset(self):
        self.position = self.random.uniform(-1, 1, 3)
        self.rotation = Rotation.from_euler("xz", [np.pi, self.random.uniform(-3, 3)])
        self.steps = 0
        return self.observe()

    def step(self, action):
        self.steps += 1
        note(self.log, action=action.tolist(), success=self.steps == 12)
        self.position = self.position + 0.025 * action[:3]
        self.rotation = Rotation.from_rotvec(0.25 * action[3:6]) * self.rotation
        return self.observe(), 0, self.steps == 12, {}

    def observe(self):
        return {
            "robot0_eef_pos": self.position,
            "robot0_eef_quat": self.rotation.as_quat(),
            "robot0_gripper_qpos": np.array([0.02, -0.02]),
            "agentview_image": np.full((8, 8, 3), self.steps, np.uint8),
        }

    def close(self):
        pass


class Servos(gymnasium.Env):
    """Two joints that take positions. It terminates after 6 steps, with no success."""

    action_space = gymnasium.spaces.Box(-1, 1, (2,), np.float64)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return {"agent_pos": self.np_random.uniform(-0.1, 0.1, 2)}, {}

    def step(self, action):
        self.steps += 1
        return {"agent_pos": action}, 0, self.steps == 6, False, {"is_success": False}


def servos(log):
    return Spy(Servos(), log, False)
