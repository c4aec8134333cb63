"""An arm that reads zeros until it has been powered, 3 s after the bridge starts."""

import time

from mock_arm import NAMES, Simulated, say
from reins_bridge.backend import Reading


class LateArm(Simulated):
    def connect(self):
        self.powered_at = time.monotonic() + 3
        return super().connect()

    def read(self):
        if time.monotonic() < self.powered_at:
            return Reading(dict.fromkeys(NAMES, 0), time.monotonic())
        return super().read()

    def write(self, position):
        if time.monotonic() < self.powered_at:
            say(call="write while unpowered")
        super().write(position)
