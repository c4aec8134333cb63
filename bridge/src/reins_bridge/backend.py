"""What a driver gives the bridge. Subclass Backend to connect a robot of your own."""

import argparse
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

Unit = Literal["rad", "deg", "m", "percent"]
Triple = tuple[float, float, float]


class InputError(Exception):
    """A mistake of the user's. The command prints it with no stack, and exits with 2."""


@dataclass(frozen=True)
class Joint:
    name: str
    unit: Unit
    lower: float | None = None
    upper: float | None = None


# A base's joints. Their values are velocities in its own frame, in these units a second.
BASE_AXES = (Joint("vx", "m"), Joint("vy", "m"), Joint("yawRate", "rad"))


@dataclass(frozen=True)
class Identity:
    """What a trial card names. `calibration` must change whenever the calibration does."""

    id: str
    calibration: str
    driver: str


@dataclass(frozen=True)
class Description:
    device: str
    identity: Identity
    joints: Sequence[Joint]
    cameras: Sequence[str] = ()
    has_wrench: bool = False
    # Sentences that say which of the real robot's limits these joints do not stand for.
    unchecked: Sequence[str] = ()
    # Whether a base takes goals.
    navigates: bool = False


@dataclass(frozen=True)
class Sighting:
    """Where a part was seen. `pose` is as docs/executor-protocol.md gives it."""

    part: str
    pose: object
    at: float


@dataclass(frozen=True)
class Inspection:
    """One observation of a mission's part. `findings` are as docs/executor-protocol.md gives them."""

    findings: dict[str, bool | str | None]
    at: float


@dataclass(frozen=True)
class Navigation:
    """How a base's newest goal stands. `proposal` is the velocity that its navigation would like."""

    goal: int
    status: Literal["active", "arrived", "failed", "cancelled"]
    message: str | None = None
    remaining_m: float | None = None
    proposal: Triple | None = None
    proposal_at: float = 0


@dataclass(frozen=True)
class Reading:
    """Every `at` is the time.monotonic() at which the device measured the value."""

    q: dict[str, float]
    at: float
    wrench: Sequence[float] | None = None
    wrench_at: float | None = None
    stop: bool = False
    success: bool | None = None
    sightings: Sequence[Sighting] = ()
    # The environment has ended the episode, with or without success.
    ended: bool = False
    inspection: Inspection | None = None
    # A base's x, y and yaw in the map. Its `q` is its measured velocity.
    pose: Triple | None = None
    navigation: Navigation | None = None


@dataclass(frozen=True)
class NotReady:
    """In place of a reading. The robot stops, but unlike an exception this needs no restart."""

    why: str


@dataclass(frozen=True)
class Frame:
    """Three bytes a pixel, row by row."""

    camera: str
    data: bytes
    width: int
    height: int
    channels: Literal["rgb", "bgr"]
    at: float


class Backend(ABC):
    """One thread makes every call but `frames`, unless a call hangs: see `write`."""

    # Facts about the class, and never flags: a simulated robot moves with no trial card.
    simulated: ClassVar[bool] = False
    lockstep: ClassVar[bool] = False

    @classmethod
    def from_args(cls, argv: list[str]) -> "Backend":
        """Builds the back end from the flags that the bridge itself does not take."""
        argparse.ArgumentParser(prog=f"reins-bridge {cls.__module__}:{cls.__name__}").parse_args(argv)
        return cls()

    @abstractmethod
    def connect(self) -> Description:
        """Opens the device, without moving it. Called once."""

    @abstractmethod
    def read(self) -> Reading | NotReady | None:
        """The newest reading, or None if there is none yet."""

    @abstractmethod
    def write(self, position: dict[str, float]) -> None:
        """Sends joint targets. In lockstep, this makes one step.

        While a `read` hangs, the stop is written from another thread. If the device cannot take
        that, hold one lock in both.
        """

    def frames(self) -> list[Frame]:
        """The pictures that are new since the last call. Except in lockstep, from a thread of its own."""
        return []

    def reset(self, episode: int, seed: int) -> None:
        """Sets a simulator's scene. Never called on hardware."""
        return

    def close(self) -> None:
        """Lets go of the device, which must go on holding its position."""
        return


class BaseBackend(Backend):
    """A mobile base. Its joints are BASE_AXES, so `write` is given velocities. It is retried with zeros."""

    def navigate(self, goal: int, pose: Triple) -> None:
        """Starts towards a pose in the map, without waiting. This must only ever lead to proposals."""
        raise NotImplementedError("it takes no goals")

    def cancel(self) -> None:
        """Gives up the newest goal, without waiting."""
        return
