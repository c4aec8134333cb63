"""A simulator with `reset` and `step`, in lockstep: see docs/lockstep.md."""

import argparse
import pkgutil
import time
from typing import Any

import gymnasium
import numpy as np

from reins_bridge.backend import Backend, Description, Frame, Identity, InputError, Reading
from reins_bridge.backends import gym_flags
from reins_bridge.backends.gym_places import Numbers, Place, Result

_GANTRY_UNCHECKED = (
    "The simulated arm's joint positions, velocities, accelerations and jerks: only its tool is commanded.",
    "The simulated arm's self-collision: its links are not modelled.",
    "The clearance of the simulated arm's links, and of what it holds, from the scene.",
)


class GymBackend(Backend):
    simulated = True
    lockstep = True

    def __init__(self, flags: argparse.Namespace) -> None:
        self._flags = flags
        self._name: str = flags.env or flags.make
        self._parts = gym_flags.parts_of(flags)
        self._joints = [joint for part in self._parts for joint in part.joints]
        self._cameras = gym_flags.cameras_of(flags)
        self._renders = any(place.keys == ["render"] for place in self._cameras.values())
        self._success_place = Place("--success", flags.success)
        self._env: Any = None
        self._measured: list[Numbers] = []
        self._frames: list[Frame] = []
        self._steps = 0
        self._success = self._ended = False

    @classmethod
    def from_args(cls, argv: list[str]) -> "GymBackend":
        return cls(gym_flags.parse(argv))

    def connect(self) -> Description:
        # Made here, since a GL context belongs to its thread, and this is the one that steps.
        self._env = self._make()
        self._check_action_space()
        # One trial step, so that a wrong place is told now and not in mid-run.
        self.reset(1, 0)
        self._success_place.numbers(self._step(self._measured), 1)
        self.reset(1, 0)
        return Description(
            device=self._name,
            identity=Identity(self._name, "none", f"gymnasium {gymnasium.__version__}"),
            joints=self._joints,
            cameras=list(self._cameras),
            unchecked=_GANTRY_UNCHECKED if self._flags.tool else (),
        )

    def reset(self, episode: int, seed: int) -> None:
        episode_seed = (seed + episode - 1) % 2**32
        if isinstance(self._env, gymnasium.Env):
            obs, info = self._env.reset(seed=episode_seed)
        else:
            self._env.seed(episode_seed)
            obs, info = self._env.reset(), {}
        result: Result = {"obs": obs, "info": info}
        self._measured = [np.zeros(len(part.joints)) for part in self._parts]
        self._measure(result)
        held = [*self._measured]
        if self._flags.finger:
            held[-1] = np.array([self._flags.open_m])
        for _ in range(self._flags.settle_steps):
            result = self._step(held)
        self._steps = 0
        self._success = self._ended = False
        self._look(result)

    def read(self) -> Reading:
        q = {
            joint.name: float(at)
            for joint, at in zip(self._joints, np.concatenate(self._measured), strict=True)
        }
        return Reading(q, time.monotonic(), success=self._success, ended=self._ended)

    def write(self, position: dict[str, float]) -> None:
        # An environment takes no step after its end.
        if self._ended:
            return
        wanted = {**self.read().q, **position}
        result = self._step([np.array([wanted[joint.name] for joint in part.joints]) for part in self._parts])
        self._steps += 1
        self._success = bool(self._success_place.numbers(result, 1)[0] > 0)
        self._ended = bool(result["done"]) or self._steps >= self._flags.max_steps
        self._look(result)

    def frames(self) -> list[Frame]:
        frames, self._frames = self._frames, []
        return frames

    def close(self) -> None:
        if self._env is not None:
            self._env.close()

    def _make(self) -> object:
        flags = self._flags
        try:
            if flags.make:
                return pkgutil.resolve_name(flags.make)(**flags.kwargs)
            rendering = {"render_mode": "rgb_array"} if self._renders else {}
            return gymnasium.make(flags.env, **(rendering | flags.kwargs))
        except Exception as error:
            raise InputError(
                f"{self._name} could not be made: {error!r}. Check its name and --kwargs."
            ) from error

    def _check_action_space(self) -> None:
        count = len(self._joints)
        shape = self._env.action_space.shape if isinstance(self._env, gymnasium.Env) else (count,)
        # Fetch's actions end in a gripper even where it is blocked.
        spare = 1 if self._flags.tool and not self._flags.finger else 0
        if shape not in ((count,), (count + spare,)):
            raise InputError(
                f"{self._name} takes actions of shape {shape}, and the flags describe {count} numbers. "
                "Check --joints, or --turn and --finger."
            )

    def _step(self, targets: list[Numbers]) -> Result:
        pairs = zip(self._parts, targets, self._measured, strict=True)
        action = np.concatenate([part.action(target, measured) for part, target, measured in pairs])
        if isinstance(self._env, gymnasium.Env):
            space = self._env.action_space
            action = np.pad(action, (0, space.shape[0] - action.size)).astype(space.dtype)
            obs, reward, terminated, truncated, info = self._env.step(action)
        else:
            obs, reward, terminated, info = self._env.step(action)
            truncated = False
        result = {
            "obs": obs,
            "reward": reward,
            "terminated": terminated,
            "done": terminated or truncated,
            "info": info,
        }
        self._measure(result)
        return result

    def _measure(self, result: Result) -> None:
        pairs = zip(self._parts, self._measured, strict=True)
        self._measured = [part.measure(result, before) for part, before in pairs]

    def _look(self, result: Result) -> None:
        seen = {**result, "render": self._render()} if self._renders else result
        images = {name: place.image(seen) for name, place in self._cameras.items()}
        self._frames = [
            Frame(name, image.tobytes(), image.shape[1], image.shape[0], "rgb", time.monotonic())
            for name, image in images.items()
        ]

    def _render(self) -> object:
        try:
            return self._env.render()
        except Exception as error:
            raise InputError(
                f"{self._name} could not render: {error!r}. "
                "With MuJoCo and no display, set MUJOCO_GL to egl or osmesa."
            ) from error
