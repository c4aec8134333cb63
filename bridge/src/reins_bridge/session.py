"""One runtime's run: read, send the state, and write the answer or the stop."""

import math
import time
from collections.abc import Sequence

from reins_bridge.driver import Driver
from reins_bridge.goals import Goals
from reins_bridge.lease import Lease
from reins_bridge.lookout import Lookout
from reins_bridge.messages import Command, Start, command_of, goal_of, malformed, whole
from reins_bridge.pace import Pace, sleep_until
from reins_bridge.peer import Ending, Peer
from reins_bridge.rest import Rest


class Session:
    def __init__(self, driver: Driver, peer: Peer, start: Start, lease: Lease, lookout: Lookout) -> None:
        self.written: dict[str, float] = {}
        self.lease = lease
        self._driver, self._peer, self._start = driver, peer, start
        self._lookout = lookout
        self._goals = Goals(driver, lease)
        self._rest = Rest(start.still_below, start.rest_ms)
        self._pace = Pace(start.period_s)
        late_ms = start.lease_ttl_ms if driver.simulated else min(start.max_late_ms, start.lease_ttl_ms)
        self._max_late_s = late_ms / 1000
        self._step = -1
        self._is_answered = True
        self._is_reset = False

    def run(self) -> None:
        """Ends only by raising."""
        if self._driver.lockstep:
            self._set_scene(1)
        while True:
            self._read()
            self._send_state()
            command = self._answer(self._deadline())
            if self._is_reset:
                self._is_reset = False
            else:
                self._play(command)
            self._pace.plan(self._is_answered)

    def stop(self) -> None:
        """Plays what is left of the stop."""
        self._driver.show(None)
        self._goals.cancel()
        while not self.lease.is_at_rest:
            self._play_next_row()
        if self._driver.is_base:
            self._play_next_row()  # The last write may have been refused, and left it moving.

    def _play_next_row(self) -> None:
        if not self._driver.lockstep:
            sleep_until(self._pace.wrote_at + self._pace.period_s)
        self._play(None)

    def _read(self) -> None:
        driver, pace = self._driver, self._pace
        if driver.lockstep:
            return driver.read(math.inf)
        begin_at, end_at = pace.read_window(driver.usual_read_s)
        sleep_until(begin_at)
        driver.read(end_at - time.monotonic())
        sleep_until(pace.state_at)

    def _send_state(self) -> None:
        lease = self.lease
        self._step += 1
        self._driver.show(self._step)
        state = self._driver.sensed(self._start.joints)
        state.update(type="state", step=self._step, fault=self._driver.fault, report=lease.report)
        state.update(taken=lease.taken, stopSteps=lease.stop_steps)
        if self._driver.is_base:
            lease.observe(self._rest.update(state["q"], self._driver.measured_at_ms))
            state.update(output=list(lease.position or ()), safeZero=lease.is_safe_zero)
            state.update(self._goals.refusal)
        self._peer.send(state)
        self._lookout.show(lease)

    def _deadline(self) -> float:
        if self._driver.lockstep:
            return math.inf
        if self._is_answered or self.lease.is_at_rest:
            return time.monotonic() + self._max_late_s
        return self._pace.wrote_at + self._pace.period_s

    def _answer(self, deadline: float) -> Command | None:
        self._is_answered = True
        while (message := self._peer.receive(deadline)) is not None:
            kind = message.get("type")
            if kind == "reset":
                self._reset(whole(message, "episode"))
                return None
            if kind == "navigate":
                self._goals.start(*goal_of(message))
            elif kind == "cancel":
                self._goals.cancel(whole(message, "goal"))
            elif kind not in ("command", "wait"):
                raise malformed("type", "command, wait, reset, navigate or cancel")
            elif whole(message, "step") == self._step:
                width, is_base = len(self._start.joints), self._driver.is_base
                return command_of(message, width, is_base) if kind == "command" else None
            if time.monotonic() > deadline + self._pace.period_s:
                break  # A flood of old answers must not put off the stop.
        self._is_answered = False
        return None

    def _reset(self, episode: int) -> None:
        if not self._driver.simulated:
            raise Ending(f"{self._driver.description.device} is not a simulator, and cannot be reset.")
        self._set_scene(episode)
        self._is_reset = True
        self._peer.send({"type": "resetDone"})

    def _set_scene(self, episode: int) -> None:
        self._driver.reset(episode, self._start.seed)
        if self._driver.lockstep:
            self.lease.forget_position()

    def _play(self, command: Command | None) -> None:
        driver, lease = self._driver, self.lease
        if driver.fault:
            lease.kill("CONTROLLER_REJECTED", driver.fault)
            command = None
        now_ms = self._step * self._start.period_s * 1000 if driver.lockstep else time.monotonic() * 1000
        position = lease.next(command, now_ms)
        if not driver.lockstep:
            self._pace.await_write()
        is_paused = driver.lockstep and command is not None and command.paused
        may_write = (lease.has_acknowledged or driver.simulated) and not is_paused
        is_bus_free = not driver.is_reading
        if position is not None and may_write:
            self._write(position)
        self._pace.wrote(is_typical=position is not None and may_write and is_bus_free)
        self._goals.follow_lease()

    def _write(self, position: Sequence[float]) -> None:
        driver, lease = self._driver, self.lease
        targets = dict(zip(self._start.joints, position, strict=True))
        if driver.write(targets):
            self.written = targets
        else:
            lease.refused(str(driver.fault))
