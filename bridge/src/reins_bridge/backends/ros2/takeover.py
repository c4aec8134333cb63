"""Notices that something else moved the arm while the bridge was silent."""

import math
import time

from reins_bridge.backend import Joint

PAUSE_S = 1.0
FAR = {"rad": 0.1, "m": 0.01}


class Takeover:
    """A new run starts from the last one's target. If the arm has been moved since, that is a jump."""

    def __init__(self, joints: list[Joint]) -> None:
        self._joints = joints
        self._wrote_at = math.inf
        self._left_at: dict[str, float] = {}

    def jumping_joint(self, q: dict[str, float], target: dict[str, float]) -> str | None:
        """Call before each write, with the measured pose."""
        now = time.monotonic()
        if now - self._wrote_at > PAUSE_S:
            for joint in self._joints:
                name = joint.name
                # A gripper on an object is far from its target too, but has not moved.
                if min(abs(q[name] - self._left_at[name]), abs(q[name] - target[name])) > FAR[joint.unit]:
                    return name
        self._wrote_at, self._left_at = now, q
        return None
