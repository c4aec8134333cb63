"""A LeRobot camera plug-in that films a changing red picture, until it has given `pictures` of them."""

import time
from dataclasses import dataclass

import numpy as np
from lerobot.cameras import Camera, CameraConfig


@CameraConfig.register_subclass("pattern")
@dataclass
class PatternCameraConfig(CameraConfig):
    pictures: int = 1_000_000


class PatternCamera(Camera):
    is_connected = False

    def __init__(self, config):
        super().__init__(config)
        self.left, self.due, self.image = config.pictures, 0, None

    @staticmethod
    def find_cameras():
        return []

    def connect(self, warmup=True):
        self.is_connected = True

    def read(self):
        if self.left == 0:
            raise TimeoutError("The camera is unplugged.")
        if time.monotonic() >= self.due:
            self.left, self.due = self.left - 1, time.monotonic() + 1 / self.fps
            self.image = np.full((self.height, self.width, 3), (250, self.left % 200, 0), np.uint8)
        return self.image

    async_read = read_latest = read

    def disconnect(self):
        self.is_connected = False
