"""What a driver gives the bridge. Subclass Backend to connect a robot of your own."""

import argparse
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

Unit = Literal["rad", "deg", "m", "percent"]


class InputError(Exception):
    """A mistake of the user's. The command prints it with no stack, and exits with 2."""


@dataclass(frozen=True)
class Joint:
    name: str
    unit: Unit
    lower: float | None = None
    upper: float | None = None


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


@dataclass(frozen=True)
class Sighting:
    """Where a part was seen. `pose` is as docs/executor-protocol.md gives it."""

    part: str
    pose: object
    at: float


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
