"""Whether a base has been measured slow for a moment. One slow reading may be a rock through zero."""

import math
from collections.abc import Sequence


class Rest:
    def __init__(self, still_below: Sequence[float], rest_ms: float) -> None:
        self._still_below, self._rest_ms = still_below, rest_ms
        self._since_ms = math.inf

    def update(self, velocity: Sequence[float] | None, at_ms: float) -> bool:
        """On the sensor's clock, so that a frozen reading never comes to pass for rest."""
        if velocity is None:
            return False
        (vx, vy, yaw_rate), (mps, radps) = velocity, self._still_below
        is_slow = math.hypot(vx, vy) <= mps and abs(yaw_rate) <= radps
        self._since_ms = min(self._since_ms, at_ms) if is_slow else math.inf
        return at_ms - self._since_ms >= self._rest_ms
