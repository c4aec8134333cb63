"""Image messages as frames of three bytes a pixel."""

from collections import deque
from functools import partial
from typing import Literal

import numpy as np  # ROS's own messages need it.
from numpy.typing import NDArray
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image

from reins_bridge.backend import Frame

from .node import TopicFault
from .stamps import Clocks, Repeated, Stamps, Unusable

MATCH_EVERY_S = 0.5
# Where Y, U and V first come in a pair of pixels.
YUV_OFFSETS = {"yuv422_yuy2": (0, 1, 3), "yuyv": (0, 1, 3), "yuv422": (1, 0, 2), "uyvy": (1, 0, 2)}
PIXEL_BYTES = {"rgb8": 3, "bgr8": 3, "rgba8": 4, "bgra8": 4, "mono8": 1, **dict.fromkeys(YUV_OFFSETS, 2)}


class CameraInput:
    def __init__(self, node: Node, clocks: Clocks, name: str, topic: str) -> None:
        self._name = name
        self._stamps = Stamps(clocks)
        self._unread: deque[tuple[Image, float]] = deque(maxlen=1)
        self._problem: str | None = None
        self._node = node
        self._subscribe = partial(node.create_subscription, Image, topic, self._take)
        self._subscription = self._subscribe(QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT))
        self._topic = self._subscription.topic_name
        node.create_timer(
            MATCH_EVERY_S, self._match_publishers, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )

    def check(self) -> None:
        if problem := self._problem:
            raise TopicFault(f"{self._topic} {problem}")

    def new_frame(self) -> Frame | None:
        """Converts on the caller's thread, so that pictures do not hold up the joints."""
        if not self._unread:
            return None
        image, at = self._unread.pop()
        channels: Literal["rgb", "bgr"] = "bgr" if image.encoding.startswith("bgr") else "rgb"
        return Frame(self._name, _pixels(image), image.width, image.height, channels, at)

    def _match_publishers(self) -> None:
        """Best effort loses a whole picture with any of its packets, so be reliable where that is offered."""
        offered = {
            info.qos_profile.reliability for info in self._node.get_publishers_info_by_topic(self._topic)
        }
        wanted = offered.pop() if offered == {ReliabilityPolicy.RELIABLE} else ReliabilityPolicy.BEST_EFFORT
        if wanted != self._subscription.qos_profile.reliability:
            self._node.destroy_subscription(self._subscription)
            self._subscription = self._subscribe(QoSProfile(depth=1, reliability=wanted))

    def _take(self, image: Image) -> None:
        try:
            _check_layout(image)
            self._unread.append((image, self._stamps.measured_at(image.header)))
            self._problem = None
        except Repeated:
            pass
        except Unusable as problem:
            self._problem = str(problem)


def _check_layout(image: Image) -> None:
    if image.encoding not in PIXEL_BYTES:
        raise Unusable(f"has the encoding {image.encoding!r}. Publish one of {', '.join(PIXEL_BYTES)}.")
    rows_fit = 0 < image.width * PIXEL_BYTES[image.encoding] <= image.step
    splits_a_pair = image.encoding in YUV_OFFSETS and image.width % 2
    if not rows_fit or splits_a_pair or not 0 < image.step * image.height == len(image.data):
        size = f"{image.width}x{image.height} {image.encoding} with a step of {image.step}"
        raise Unusable(f"has a malformed image: {len(image.data)} bytes for {size}.")


def _pixels(image: Image) -> bytes:
    padded = np.frombuffer(image.data, np.uint8).reshape(image.height, image.step)
    rows = padded[:, : image.width * PIXEL_BYTES[image.encoding]]
    if image.encoding in YUV_OFFSETS:
        return _rgb_of_yuv(rows, *YUV_OFFSETS[image.encoding])
    if image.encoding == "mono8":
        return rows.repeat(3, axis=1).tobytes()
    return rows.reshape(image.height, image.width, -1)[:, :, :3].tobytes()


def _rgb_of_yuv(rows: NDArray[np.uint8], y_at: int, u_at: int, v_at: int) -> bytes:
    """ITU-R BT.601 with Y from 16 to 235, as USB cameras give it."""
    y = 1.164 * (rows[:, y_at::2].astype(np.float32) - 16)
    u, v = (rows[:, at::4].repeat(2, axis=1).astype(np.float32) - 128 for at in (u_at, v_at))
    rgb = np.stack([y + 1.596 * v, y - 0.392 * u - 0.813 * v, y + 2.017 * u], axis=2)
    return bytes(rgb.round().clip(0, 255).astype(np.uint8).tobytes())
