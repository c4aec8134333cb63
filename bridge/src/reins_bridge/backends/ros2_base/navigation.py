"""Goals to an action server, and the velocities that it proposes."""

import argparse
import math
import time
from dataclasses import replace
from threading import Event, RLock
from typing import Literal

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from reins_bridge.backend import Navigation, Triple
from reins_bridge.backends.ros2.node import other_type

from .nav2 import Generated, NavigateToPose
from .odometry import velocity_of

END_LIMIT_S = 1.0


class Trip:
    """One goal. The bridge's thread and the node's both come here."""

    def __init__(self, goal: int, name: str, action: NavigateToPose) -> None:
        self.standing = Navigation(goal, "active")
        self.ended = Event()
        self._name, self._action = name, action
        self._lock = RLock()
        self._handle: Generated = None
        self._is_cancelled = False

    def send(self, client: ActionClient, request: Generated) -> None:
        if not client.server_is_ready():
            return self.end("failed", f"{self._name} has no action server. Is Nav2 active?")
        client.send_goal_async(request, self._take_feedback).add_done_callback(self._take_answer)

    def propose(self, velocity: Triple) -> None:
        with self._lock:
            if self._handle and not self._is_cancelled and not self.ended.is_set():
                self.standing = replace(self.standing, proposal=velocity, proposal_at=time.monotonic())

    def cancel(self) -> None:
        with self._lock:
            self._is_cancelled = True
            self.standing = replace(self.standing, proposal=None)
            if self._handle and not self.ended.is_set():
                self._handle.cancel_goal_async()

    def _take_answer(self, answer: Generated) -> None:
        handle = answer.result()
        if not handle.accepted:
            return self.end("failed", f"{self._name} rejected the goal.")
        handle.get_result_async().add_done_callback(self._take_result)
        with self._lock:
            self._handle = handle
            # A goal can be cancelled only once it has been accepted.
            if self._is_cancelled:
                self.cancel()

    def _take_feedback(self, message: Generated) -> None:
        with self._lock:
            self.standing = replace(self.standing, remaining_m=self._action.remaining_m(message.feedback))

    def _take_result(self, answer: Generated) -> None:
        reply = answer.result()
        if reply.status == GoalStatus.STATUS_SUCCEEDED:
            self.end("arrived", None)
        elif reply.status == GoalStatus.STATUS_CANCELED:
            self.end("cancelled", f"{self._name} cancelled the goal.")
        else:
            self.end("failed", f"{self._name} gave up: {self._action.error(reply.result) or 'no reason'}.")

    def end(self, status: Literal["arrived", "failed", "cancelled"], message: str | None) -> None:
        with self._lock:
            self.standing = replace(self.standing, status=status, message=message, proposal=None)
            self.ended.set()


class NavigationClient:
    def __init__(
        self, node: Node, flags: argparse.Namespace, action: NavigateToPose, kind: Generated
    ) -> None:
        self._node, self._action, self._kind = node, action, kind
        self._name, self._frame = flags.navigate_action, flags.map_frame
        self._client = ActionClient(node, kind, self._name)
        self._trip: Trip | None = None
        self._proposals = node.create_subscription(
            TwistStamped if flags.stamped_proposals else Twist,
            flags.proposal_topic,
            self._take_proposal,
            qos_profile_sensor_data,
        )

    @property
    def standing(self) -> Navigation | None:
        return self._trip.standing if self._trip else None

    def start(self, goal: int, pose: Triple) -> None:
        request = self._kind.Goal()
        self._action.fill_goal(request, self._stamped(*pose))
        self._trip = Trip(goal, self._name, self._action)
        topic, own = self._proposals.topic_name, self._proposals.msg_type
        if given := other_type(self._node.get_publishers_info_by_topic(topic), own):
            why = f"{topic} has {given}, and the bridge takes {own.__name__}."
            return self._trip.end("failed", f"{why} Add or drop --stamped-proposals.")
        self._trip.send(self._client, request)

    def cancel(self) -> None:
        if self._trip:
            self._trip.cancel()

    def await_end(self) -> None:
        """So that a cancel gets out before the node goes."""
        if self._trip:
            self._trip.ended.wait(END_LIMIT_S)

    def _stamped(self, x: float, y: float, yaw: float) -> PoseStamped:
        goal = PoseStamped()
        goal.header.frame_id, goal.header.stamp = self._frame, self._node.get_clock().now().to_msg()
        goal.pose.position.x, goal.pose.position.y = x, y
        goal.pose.orientation.z, goal.pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
        return goal

    def _take_proposal(self, message: Twist | TwistStamped) -> None:
        velocity = velocity_of(message.twist if isinstance(message, TwistStamped) else message)
        if self._trip and math.isfinite(sum(velocity)):
            self._trip.propose(velocity)
