"""From a header's stamp to the time.monotonic() of the measurement."""

import time

from rclpy.node import Node
from std_msgs.msg import Header

# September 2001. Time since a boot or a simulation's start never gets this far.
CALENDAR_FROM_NS = 10**18
MAX_AHEAD_S = 0.1


class Unusable(Exception):
    """Why a message is not taken, as words that follow the name of its source."""


class Repeated(Unusable):
    """Harmless now and then: it only renews nothing."""


class Clocks:
    """The clocks that a stamp may be from."""

    def __init__(self, node: Node, age_from_arrival: bool) -> None:
        self._age_from_arrival = age_from_arrival
        self._simulated = node.get_clock() if node.get_parameter("use_sim_time").value else None

    def delay_s(self, stamp_ns: int) -> float:
        """How long ago the stamp was made, or 0 if its clock cannot be read here."""
        if self._age_from_arrival:
            return 0
        wall_s = (time.time_ns() - stamp_ns) / 1e9
        if self._simulated is not None:
            simulated_s: float = (self._simulated.now().nanoseconds - stamp_ns) / 1e9
            if abs(simulated_s) < abs(wall_s):
                # /clock comes in steps, so a stamp may rightly be ahead of it.
                return max(0, simulated_s)
        return wall_s if stamp_ns >= CALENDAR_FROM_NS else 0


class Stamps:
    """The stamps of one source."""

    def __init__(self, clocks: Clocks) -> None:
        self._clocks = clocks
        self._newest_ns = 0

    def measured_at(self, header: Header) -> float:
        """Raises unless the stamp advances. A source that has never set one is dated by arrival."""
        stamp_ns = header.stamp.sec * 10**9 + header.stamp.nanosec
        if stamp_ns == self._newest_ns == 0:
            return time.monotonic()
        if stamp_ns <= self._newest_ns:
            raise Repeated("has stamps that do not advance. If its clock was reset, restart the bridge.")
        delay_s = self._clocks.delay_s(stamp_ns)
        if delay_s < -MAX_AHEAD_S:
            raise Unusable(f"is stamped {-delay_s:.1f} s ahead of this computer. Synchronise the clocks.")
        self._newest_ns = stamp_ns
        return time.monotonic() - max(0, delay_s)
