"""An arm's topics on a node."""

from rclpy.node import Node
from std_msgs.msg import Float64MultiArray

from reins_bridge.backend import Description, Frame, NotReady, Reading

from .cameras import CameraInput
from .commands import CommandTopic
from .joints import JointInput
from .node import TopicFault
from .options import Options
from .stamps import Clocks
from .stop import StopInput
from .wrench import WrenchInput


class Arm:
    def __init__(self, node: Node, options: Options) -> None:
        clocks = Clocks(node, options.age_from_arrival)
        self._order = [joint.name for joint in options.joints]
        self._joints = JointInput(node, clocks, options)
        self._commands = CommandTopic(node, Float64MultiArray, options.command_topic)
        self._cameras = [CameraInput(node, clocks, *camera) for camera in options.cameras.items()]
        wrench, stop = options.wrench_topic, options.stop_topic
        self._wrench = WrenchInput(node, clocks, wrench, options.wrench_frame) if wrench else None
        self._stop = StopInput(node, stop, options.stop_max_age_ms) if stop else None
        self.description = Description(
            device=f"{options.identity.id} on {self._joints.topics}",
            identity=options.identity,
            joints=options.joints,
            cameras=list(options.cameras),
            has_wrench=self._wrench is not None,
        )

    def read(self) -> Reading | NotReady:
        try:
            return self._checked_reading()
        except TopicFault as fault:
            return NotReady(str(fault))

    def _checked_reading(self) -> Reading:
        q, at = self._joints.read()
        self._commands.check()
        for camera in self._cameras:
            camera.check()
        wrench, wrench_at = self._wrench.read() if self._wrench else (None, None)
        return Reading(q, at, wrench, wrench_at, stop=self._stop.read() if self._stop else False)

    def write(self, position: dict[str, float]) -> None:
        if missing := [name for name in self._order if name not in position]:
            raise TopicFault(
                f"{self._commands.name} needs every joint. Add {', '.join(missing)} to the cell."
            )
        self._commands.publish(Float64MultiArray(data=[float(position[name]) for name in self._order]))

    def frames(self) -> list[Frame]:
        return [frame for camera in self._cameras if (frame := camera.new_frame())]
