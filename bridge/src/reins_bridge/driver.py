"""The calls to a back end. One that throws or hangs becomes a fault, which lasts until a restart."""

import logging
import time
from collections import deque
from collections.abc import Sequence
from threading import TIMEOUT_MAX

from reins_bridge.backend import Backend, BaseBackend, Frame, NotReady, Reading, Triple
from reins_bridge.lane import Call, Lane
from reins_bridge.messages import Message, encode, frame_message, sensed

READ_LIMIT_S = 1.0
# No state is sent during a write, so this is below a lease's usual time to live.
WRITE_LIMIT_S = 0.2
CAMERA_AND_CLOSE_LIMIT_S = 3.0
SIMULATOR_LIMIT_S = 30.0
# One of these that has failed may still hold its thread.
DRIVING_CALLS = frozenset(("write", "navigate", "cancel"))


class Driver:
    def __init__(self, backend: Backend) -> None:
        self.simulated = type(backend).simulated
        self.lockstep = type(backend).lockstep
        self.is_base = isinstance(backend, BaseBackend)
        self.fault: str | None = None
        self._shown: list[bytes] = []
        self._pictures: dict[str, Frame] = {}
        self._backend = backend
        self._lane, self._spare_lane, self._camera_lane = Lane("driver"), Lane("spare"), Lane("cameras")
        self._failed: set[str] = set()
        self._read: Call[Reading | NotReady | None] | None = None
        self._reading: Reading | NotReady | None = None
        # A reading may be replaced before a state has carried it, and its stop must still be told.
        self._has_untold_stop = False
        self._read_times_s = deque([0.0] * 16, maxlen=16)
        self.description = self._lane.begin(backend.connect).result(TIMEOUT_MAX)
        self.show(None)

    @property
    def is_reading(self) -> bool:
        return self._read is not None and self._read.took_s is None

    @property
    def usual_read_s(self) -> float:
        """Longer than most reads, but not swayed by one stall."""
        return sorted(self._read_times_s)[-3]

    @property
    def measured_at_ms(self) -> float:
        return 1000 * self._reading.at if isinstance(self._reading, Reading) else 0

    def read(self, wait_s: float) -> None:
        """A read that takes longer goes on by itself, and the last reading stands meanwhile."""
        self._collect(0)
        if self._read is None and "read" not in self._failed:
            self._read = self._lane.begin(self._backend.read)
        self._collect(min(wait_s, self._limit_s(READ_LIMIT_S)))

    def sensed(self, joints: Sequence[str]) -> Message:
        self._collect(0)
        stop, self._has_untold_stop = self._has_untold_stop, False
        return self._sensed(joints) | ({"stop": True} if stop else {})

    def view(self) -> Message:
        """Of every joint, for those who only watch."""
        return self._sensed([joint.name for joint in self.description.joints])

    def glance(self, wait_s: float) -> None:
        """A read between runs. A stop that passes then is no later run's concern."""
        if not self.lockstep:
            self.read(wait_s)
            self._has_untold_stop = False

    def _sensed(self, joints: Sequence[str]) -> Message:
        try:
            return sensed(self._reading, joints)
        except Exception as error:
            self._fail("read", error)
            self._reading = None
            return sensed(None, joints)

    def write(self, position: dict[str, float]) -> bool:
        """Whether the driver took it. A failed read does not keep it from trying."""
        # A base keeps its last speed, so its zero is tried for as long as it takes.
        if "write" in self._failed and not self.is_base:
            return False
        call = self._free_lane().begin(lambda: self._backend.write(position))
        return self._ends_well("write", call, WRITE_LIMIT_S)

    def navigate(self, goal: int, pose: Triple) -> None:
        if isinstance(base := self._backend, BaseBackend):
            call = self._free_lane().begin(lambda: base.navigate(goal, pose))
            self._ends_well("navigate", call, WRITE_LIMIT_S)

    def cancel(self) -> None:
        if isinstance(base := self._backend, BaseBackend):
            self._ends_well("cancel", self._free_lane().begin(base.cancel), WRITE_LIMIT_S)

    def reset(self, episode: int, seed: int) -> None:
        call = self._lane.begin(lambda: self._backend.reset(episode, seed))
        self._ends_well("reset", call, SIMULATOR_LIMIT_S)
        self._collect(0)
        self._reading = None

    def frames(self) -> list[bytes]:
        """The newest picture of each camera that has a new one, ready to send."""
        if self.lockstep:
            return self._shown  # The same list until the next state.
        if "frames" in self._failed:
            return []
        call = self._camera_lane.begin(self._packed_frames)
        return call.result() if self._ends_well("frames", call, CAMERA_AND_CLOSE_LIMIT_S) else []

    def show(self, step: int | None) -> None:
        """In lockstep: takes the pictures that belong to a state, or between runs to none."""
        if self.lockstep and self.description.cameras and "frames" not in self._failed:
            call = self._lane.begin(lambda: self._show(step))
            self._ends_well("frames", call, CAMERA_AND_CLOSE_LIMIT_S)

    def close(self) -> None:
        self._collect(READ_LIMIT_S)
        self._ends_well("close", self._free_lane().begin(self._backend.close), CAMERA_AND_CLOSE_LIMIT_S)

    def _packed_frames(self) -> list[bytes]:
        newest = {frame.camera: frame for frame in self._backend.frames()}
        return [encode(frame_message(frame)) for frame in newest.values()]

    def _show(self, step: int | None) -> None:
        self._pictures |= {frame.camera: frame for frame in self._backend.frames()}
        stamp = {} if step is None else {"step": step, "ageMs": 0}
        self._shown = [encode(frame_message(frame) | stamp) for frame in self._pictures.values()]

    def _free_lane(self) -> Lane:
        return self._spare_lane if self.is_reading or self._failed & DRIVING_CALLS else self._lane

    def _limit_s(self, hardware_s: float) -> float:
        return SIMULATOR_LIMIT_S if self.simulated else hardware_s

    def _collect(self, wait_s: float) -> None:
        call = self._read
        if call is None or "read" in self._failed:
            return
        if not call.ends_within(wait_s) and time.monotonic() - call.began_at < self._limit_s(READ_LIMIT_S):
            return
        if self._ends_well("read", call, None):
            self._reading = call.result() or self._reading
            self._has_untold_stop |= isinstance(self._reading, Reading) and bool(self._reading.stop)
            self._read_times_s.append(call.took_s or 0)
            self._read = None

    def _ends_well(self, name: str, call: Call[object], limit_s: float | None) -> bool:
        try:
            call.result(0 if limit_s is None else self._limit_s(limit_s))
        except (Exception, SystemExit) as error:
            self._fail(name, error)
            return False
        return True

    def _fail(self, name: str, error: BaseException) -> None:
        cause = f"{type(error).__name__}: {error}"[:1000].rstrip(".")
        fault = f"{self.description.device}: `{name}` failed ({cause}). Check it, then restart the bridge."
        if name not in self._failed:
            logging.getLogger(__package__).error(fault)
        self._failed.add(name)
        self.fault = self.fault or fault
