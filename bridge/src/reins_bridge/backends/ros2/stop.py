"""A stop input: a Bool that is true to stop."""

import time
from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Bool

from .node import TopicFault

# No one profile hears every publisher, never loses a single message, and gets one that was latched earlier.
PROFILES = [
    QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT),
    QoSProfile(depth=10),
    QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL),
]
# A press that comes and goes between two reads must still reach the runtime.
SHORTEST_PRESS_S = 0.5


class StopInput:
    def __init__(self, node: Node, topic: str, max_age_ms: float) -> None:
        self._node = node
        self._max_age_ms = max_age_ms
        self._pressed = [False] * len(PROFILES)
        self._pressed_until = 0.0
        self._heard_at: float | None = None
        for index, qos in enumerate(PROFILES):
            self._topic = node.create_subscription(Bool, topic, self._taker(index), qos).topic_name

    def _taker(self, index: int) -> Callable[[Bool], None]:
        def take(message: Bool) -> None:
            self._pressed[index] = message.data
            if message.data:
                self._pressed_until = time.monotonic() + SHORTEST_PRESS_S
            self._heard_at = time.monotonic()

        return take

    def read(self) -> bool:
        if self._heard_at is None:
            raise TopicFault(
                f"{self._topic} has not said whether to stop. Publish false, latched or repeatedly."
            )
        if self._node.count_publishers(self._topic) == 0:
            raise TopicFault(f"{self._topic} has lost its publisher, so the stop input is dead.")
        if (time.monotonic() - self._heard_at) * 1000 > self._max_age_ms:
            raise TopicFault(f"{self._topic} has been silent for over {self._max_age_ms:g} ms.")
        return any(self._pressed) or time.monotonic() < self._pressed_until
