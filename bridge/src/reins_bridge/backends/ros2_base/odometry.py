"""A base's pose in the map, and its measured velocity."""

import argparse
import math
import time
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Pose, PoseStamped, Twist
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from reins_bridge.backend import Triple
from reins_bridge.backends.ros2.node import TopicFault
from reins_bridge.backends.ros2.stamps import Clocks, Stamps, Unusable

UNIT_SLACK = 0.01


def velocity_of(twist: Twist) -> Triple:
    return twist.linear.x, twist.linear.y, twist.angular.z


class _Source:
    """Three numbers from the newest message of a topic."""

    def __init__(
        self, node: Node, flags: argparse.Namespace, kind: type, topic: str, pick: Callable[[Any], Triple]
    ) -> None:
        self._stamps = Stamps(Clocks(node, flags.age_from_arrival))
        self._max_age_ms, self._pick = flags.max_age_ms, pick
        self._newest: tuple[Triple, float] | None = None
        self._problem: str | None = None
        self.topic: str = node.create_subscription(
            kind, topic, self._take, qos_profile_sensor_data
        ).topic_name

    def read(self) -> tuple[Triple, float]:
        newest = self._newest
        if newest and (time.monotonic() - newest[1]) * 1000 <= self._max_age_ms:
            return newest
        silence = f"is over {self._max_age_ms:g} ms old" if newest else "has given nothing"
        raise TopicFault(f"{self.topic} {self._problem or f'{silence}. Is its node running?'}")

    def _take(self, message: Odometry | PoseStamped) -> None:
        try:
            values = self._pick(message)
            if not math.isfinite(sum(values)):
                raise Unusable(f"reads {values}. Is its hardware active?")
            self._newest, self._problem = (values, self._stamps.measured_at(message.header)), None
        except Unusable as problem:
            self._problem = str(problem)


class OdometryInput:
    def __init__(self, node: Node, flags: argparse.Namespace) -> None:
        self._frame = flags.map_frame
        odometry = (node, flags, Odometry, flags.odom_topic)
        self._velocity = _Source(*odometry, lambda odom: velocity_of(odom.twist.twist))
        self._pose = (
            _Source(node, flags, PoseStamped, flags.pose_topic, lambda seen: self._in_map(seen, seen.pose))
            if flags.pose_topic
            else _Source(*odometry, lambda odom: self._in_map(odom, odom.pose.pose))
        )
        self.topic = self._velocity.topic

    def read(self) -> tuple[Triple, Triple, float]:
        """The pose, the velocity, and when the older was measured."""
        (velocity, velocity_at), (pose, pose_at) = self._velocity.read(), self._pose.read()
        return pose, velocity, min(pose_at, velocity_at)

    def _in_map(self, message: Odometry | PoseStamped, pose: Pose) -> Triple:
        if (frame := message.header.frame_id) != self._frame:
            raise Unusable(
                f"is in the frame {frame!r}, and --map-frame is {self._frame!r}. Change that or --pose-topic."
            )
        turn = pose.orientation
        if not abs(math.hypot(turn.x, turn.y, turn.z, turn.w) - 1) < UNIT_SLACK:
            raise Unusable("has an orientation that is no unit quaternion. Has it been localised?")
        yaw = math.atan2(2 * (turn.w * turn.z + turn.x * turn.y), 1 - 2 * (turn.y**2 + turn.z**2))
        return pose.position.x, pose.position.y, yaw
