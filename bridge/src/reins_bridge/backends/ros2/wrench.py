"""The newest WrenchStamped, in the one frame that the cell describes."""

from geometry_msgs.msg import WrenchStamped
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from .node import TopicFault
from .stamps import Clocks, Repeated, Stamps, Unusable


class WrenchInput:
    def __init__(self, node: Node, clocks: Clocks, topic: str, frame: str | None) -> None:
        self._frame = frame
        self._stamps = Stamps(clocks)
        self._newest: tuple[list[float], float] | None = None
        self._problem: str | None = None
        self._topic = node.create_subscription(
            WrenchStamped, topic, self._take, qos_profile_sensor_data
        ).topic_name

    def read(self) -> tuple[list[float], float]:
        """An old wrench is no fault here: the runtime needs the joints to retreat without it."""
        newest, problem = self._newest, self._problem
        if problem or not newest:
            raise TopicFault(f"{self._topic} {problem or 'has given no wrench. Is its broadcaster active?'}")
        return newest

    def _take(self, message: WrenchStamped) -> None:
        frame, force, torque = message.header.frame_id, message.wrench.force, message.wrench.torque
        try:
            if frame != self._frame:
                raise Unusable(f"is in the frame {frame!r}, and --wrench-frame is {self._frame!r}.")
            at = self._stamps.measured_at(message.header)
            self._newest = [force.x, force.y, force.z, torque.x, torque.y, torque.z], at
            self._problem = None
        except Repeated:
            pass
        except Unusable as problem:
            self._problem = str(problem)
