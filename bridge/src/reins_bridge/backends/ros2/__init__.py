"""A ROS 2 arm with a forward position controller. It is always hardware."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from reins_bridge.backend import Backend, Description, Frame, InputError, NotReady, Reading

from .options import Options, parse_options


@contextmanager
def needing_ros() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(f"{error}. Source your ROS 2 setup.bash, and use its Python.") from error


class Ros2Backend(Backend):
    def __init__(self, options: Options) -> None:
        self._options = options
        self._opened = ExitStack()

    @classmethod
    def from_args(cls, argv: list[str]) -> "Ros2Backend":
        return cls(parse_options(argv))

    def connect(self) -> Description:
        with needing_ros():
            from .arm import Arm
            from .node import spinning_node
        opening = spinning_node("reins_bridge", self._options.ros_args, lambda node: Arm(node, self._options))
        self._arm = self._opened.enter_context(opening)
        return self._arm.description

    def read(self) -> Reading | NotReady:
        return self._arm.read()

    def write(self, position: dict[str, float]) -> None:
        self._arm.write(position)

    def frames(self) -> list[Frame]:
        return self._arm.frames()

    def close(self) -> None:
        self._opened.close()
