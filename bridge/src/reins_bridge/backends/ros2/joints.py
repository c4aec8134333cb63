"""Joint positions, gathered by name from any number of JointState publishers."""

import math
import time

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState

from .node import TopicFault
from .options import Options
from .stamps import Clocks, Stamps, Unusable

# Best effort hears every publisher. They share the queue, so a fast one must not push out a slow one.
QOS = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)
# A joint that was last seen this close to zero may really have got there, in rad or m.
NEAR_ZERO = 0.05
PLACEHOLDER = "reads zero with the others, as before power is on. If the pose is real, pass --zeros-are-real."


class JointInput:
    def __init__(self, node: Node, clocks: Clocks, options: Options) -> None:
        self._options = options
        self._stamps = {joint.name: Stamps(clocks) for joint in options.joints}
        # By joint, the position and when it was measured. Replaced whole, since another thread reads it.
        self._newest: dict[str, tuple[float, float]] = {}
        self._problems: dict[str, str] = {}
        self._has_pose = False
        self.topics = " and ".join(
            node.create_subscription(JointState, topic, self._take, QOS).topic_name
            for topic in options.state_topics
        )

    def read(self) -> tuple[dict[str, float], float]:
        """The positions, and when the oldest was measured."""
        newest = self._newest
        for name in self._stamps:
            self._check_fresh(name, newest)
        q = {name: position for name, (position, _) in self._newest.items()}
        # With a publisher for each joint, no one message shows that all are zero.
        self._has_pose = self._has_pose or self._options.zeros_are_real or not _are_zeros(q, fewest=1)
        if not self._has_pose:
            raise TopicFault(f"{self.topics}: {next(iter(q))} {PLACEHOLDER}")
        return q, min(at for _, at in newest.values())

    def _check_fresh(self, name: str, newest: dict[str, tuple[float, float]]) -> None:
        if name not in newest:
            problem = "has not been heard of. Is its broadcaster active, and is that its name?"
        elif (time.monotonic() - newest[name][1]) * 1000 > self._options.max_age_ms:
            problem = (
                f"is over {self._options.max_age_ms:g} ms old. Has its node stopped, or is its clock behind?"
            )
        else:
            return
        raise TopicFault(f"{self.topics}: {name} {self._problems.get(name, problem)}")

    def _take(self, message: JointState) -> None:
        names = [name for name in message.name if name in self._stamps]
        if len(message.position) != len(message.name):
            self._problems.update(dict.fromkeys(names, "comes without a position for each name."))
            return
        given = dict(zip(message.name, message.position, strict=True))
        positions = {name: given[name] for name in names}
        if self._is_placeholder(positions):
            self._problems.update({name: PLACEHOLDER for name in names if positions[name] == 0})
            positions = {name: position for name, position in positions.items() if position != 0}
        newest = dict(self._newest)
        for name, position in positions.items():
            try:
                if not math.isfinite(position):
                    raise Unusable(f"reads {position}. Is its hardware active?")
                newest[name] = position, self._stamps[name].measured_at(message.header)
                self._problems.pop(name, None)
            except Unusable as problem:
                self._problems[name] = str(problem)
        self._newest = newest

    def _is_placeholder(self, positions: dict[str, float]) -> bool:
        if not _are_zeros(positions, fewest=2):
            return False
        before = [self._newest.get(name) for name, position in positions.items() if position == 0]
        return any(abs(last[0]) > NEAR_ZERO if last else not self._options.zeros_are_real for last in before)


def _are_zeros(positions: dict[str, float], fewest: int) -> bool:
    """All are zero, or all but one of five or more: a gripper may have power before its arm."""
    zeros = sum(position == 0 for position in positions.values())
    others = len(positions) - zeros
    return zeros >= fewest if others == 0 else others == 1 and zeros >= 4
