"""The joints that Reins sees of an environment, and the action that takes them to a position."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.spatial.transform import Rotation

from reins_bridge.backend import Joint
from reins_bridge.backends.gym_places import Numbers, Place, Result

# The gantry's tool points down when its three hinges are at zero.
_DOWN = Rotation.from_euler("x", np.pi)


class Part(Protocol):
    """Some joints, and as many columns of the action."""

    @property
    def joints(self) -> list[Joint]: ...

    def measure(self, result: Result, before: Numbers) -> Numbers: ...

    def action(self, target: Numbers, measured: Numbers) -> Numbers: ...


@dataclass(frozen=True)
class JointPositions:
    place: Place
    joints: list[Joint]

    def measure(self, result: Result, before: Numbers) -> Numbers:
        return self.place.numbers(result, len(self.joints))

    def action(self, target: Numbers, measured: Numbers) -> Numbers:
        return target


@dataclass(frozen=True)
class ToolPosition:
    place: Place
    step_m: float

    @property
    def joints(self) -> list[Joint]:
        return [Joint(axis, "m") for axis in "xyz"]

    def measure(self, result: Result, before: Numbers) -> Numbers:
        return self.place.numbers(result, 3)

    def action(self, target: Numbers, measured: Numbers) -> Numbers:
        return np.clip((target - measured) / self.step_m, -1, 1)


@dataclass(frozen=True)
class ToolRotation:
    place: Place
    step_rad: float

    @property
    def joints(self) -> list[Joint]:
        return [Joint(axis, "rad") for axis in ("yaw", "pitch", "roll")]

    def measure(self, result: Result, before: Numbers) -> Numbers:
        angles = (Rotation.from_quat(self.place.numbers(result, 4)) * _DOWN.inv()).as_euler("ZYX")
        # A hinge runs on past a half turn.
        return np.asarray(np.unwrap([before, angles], axis=0)[1])

    def action(self, target: Numbers, measured: Numbers) -> Numbers:
        turn = Rotation.from_euler("ZYX", target) * Rotation.from_euler("ZYX", measured).inv()
        return np.asarray(np.clip(turn.as_rotvec() / self.step_rad, -1, 1))


@dataclass(frozen=True)
class Finger:
    place: Place
    open_m: float
    open_action: float

    @property
    def joints(self) -> list[Joint]:
        return [Joint("finger", "m", 0, self.open_m)]

    def measure(self, result: Result, before: Numbers) -> Numbers:
        return self.place.numbers(result, 1)

    def action(self, target: Numbers, measured: Numbers) -> Numbers:
        return self.open_action * np.clip(2 * target / self.open_m - 1, -1, 1)
