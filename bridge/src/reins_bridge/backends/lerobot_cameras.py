"""A LeRobot robot's cameras, taken out of its observation so that a slow or dead one cannot stop the bus."""

import time
from contextlib import suppress
from typing import Any, Literal

from lerobot.robots import Robot

from ..backend import Frame
from .lerobot_arm import Arm


class Cameras:
    def __init__(self, robot: Robot, arms: list[Arm]) -> None:
        shapes = robot.observation_features.items()
        self.names = [name for name, shape in shapes if isinstance(shape, tuple) and shape[2:] == (3,)]
        self.devices: dict[str, Any] = {}
        for arm in arms:
            for name, camera in getattr(arm.driver, "cameras", {}).items():
                self.devices[arm.prefix + name if arm.prefix + name in self.names else name] = camera
            arm.driver.cameras = {}
        self.newest: dict[str, tuple[Any, float]] = {}
        self.sent: dict[str, object] = {}

    def connect(self) -> None:
        for camera in self.devices.values():
            camera.connect()

    def keep(self, observation: dict[str, Any], at: float) -> None:
        """A remote robot has no devices here: its pictures come with its joints."""
        self.newest.update({name: (observation[name], at) for name in self.names if name in observation})

    def new_frames(self) -> list[Frame]:
        for name, camera in self.devices.items():
            # A camera that fails gives nothing new, and the runtime names it as stale.
            with suppress(Exception):
                now = time.perf_counter()
                age_s = now - (getattr(camera, "latest_timestamp", None) or now)
                self.newest[name] = (camera.read_latest(), time.monotonic() - age_s)
        fresh = {
            name: shot for name, shot in self.newest.copy().items() if shot[0] is not self.sent.get(name)
        }
        self.sent.update({name: image for name, (image, _) in fresh.items()})
        return [
            Frame(name, image.tobytes(), image.shape[1], image.shape[0], self.channels_of(name), at)
            for name, (image, at) in fresh.items()
        ]

    def channels_of(self, name: str) -> Literal["rgb", "bgr"]:
        return "bgr" if getattr(self.devices.get(name), "color_mode", None) == "bgr" else "rgb"

    def close(self) -> None:
        for camera in self.devices.values():
            if camera.is_connected:
                camera.disconnect()
