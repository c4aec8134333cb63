"""The lease check, the watchdog and the stored stop. No I/O, and no clock of its own."""

from collections.abc import Sequence

from reins_bridge.messages import Command, Message

SAME_PLACE = 1e-9


class Lease:
    """One connection's. It never plans: it plays a command, or the stop that came with the last one."""

    def __init__(self, ttl_ms: float, epoch: int = 0, holding: Sequence[float] | None = None) -> None:
        self.id: str | None = None
        self.epoch = epoch
        self.mode = "position"
        self.fault: dict[str, str] | None = None
        self.has_acknowledged = False
        self.position = holding
        self.taken = -1
        self.stop_steps = 0
        self._ttl_ms = ttl_ms
        self._before = (holding, self.taken, self.stop_steps)
        self._is_refused = False
        self._stop: Sequence[float] = ()
        self._stop_at = 0
        self._last_cycle = -1
        self._heard_at_ms = 0.0

    @property
    def report(self) -> Message:
        return {"lease": self.id, "epoch": self.epoch, "mode": self.mode, "fault": self.fault}

    @property
    def is_at_rest(self) -> bool:
        return self._stop_at >= len(self._stop)

    def watch(self, now_ms: float) -> None:
        silent_ms = now_ms - self._heard_at_ms
        if self.id is not None and silent_ms > self._ttl_ms:
            self.kill(
                "LEASE_EXPIRED", f"No command for {silent_ms:.0f} ms, the lease lives {self._ttl_ms} ms."
            )

    def next(self, command: Command | None, now_ms: float) -> Sequence[float] | None:
        """The position to play for one period, or None if there has never been one."""
        self.watch(now_ms)
        self._before = (self.position, self.taken, self.stop_steps)
        if command and not self._hear(command, now_ms):
            command = None
        if command and self._is_leased(command):
            self.position, self._stop, self._stop_at = command.sent, command.stop, 0
            self._take(command)
            return self.position
        self._step_stop()
        if command and command.lease is None:
            self._change_lease(command)
        return self.position

    def refused(self, message: str) -> None:
        """The driver did not take the last position, so the robot stays at the one before."""
        self.position, self.taken, self.stop_steps = self._before
        self._stop, self._is_refused = (), True
        self.kill("CONTROLLER_REJECTED", message)

    def forget_position(self) -> None:
        """A reset has moved the arm, so the next command says where it is."""
        self.position, self._stop = None, ()

    def kill(self, code: str, message: str) -> None:
        """Ends the epoch for good: only a higher one can be acknowledged."""
        self.id = None
        if not self.fault or self.fault["code"] != code:
            self.fault = {"code": code, "message": message}

    def _take(self, command: Command) -> None:
        self.taken, self.stop_steps, self._is_refused = command.cycle, 0, False

    def _step_stop(self) -> None:
        if self.position is None or self._is_refused:
            return
        self.stop_steps += 1
        if not self.is_at_rest:
            row_at, self._stop_at = self._stop_at, self._stop_at + len(self.position)
            self.position = self._stop[row_at : self._stop_at]

    def _hear(self, command: Command, now_ms: float) -> bool:
        if command.cycle <= self._last_cycle:
            self.kill("LEASE_VIOLATION", f"Command {command.cycle} came after command {self._last_cycle}.")
            return False
        self._last_cycle, self._heard_at_ms = command.cycle, now_ms
        return True

    def _is_leased(self, command: Command) -> bool:
        if command.lease is None:
            return False
        if (command.lease, command.epoch) == (self.id, self.epoch):
            return True
        if not self.fault:
            self.kill("LEASE_VIOLATION", f"A command under {command.lease} came while holding {self.id}.")
        return False

    def _change_lease(self, command: Command) -> None:
        self.position = self.position or command.sent
        if any(abs(sent - here) > SAME_PLACE for sent, here in zip(command.sent, self.position, strict=True)):
            if not self.fault:
                self.kill("LEASE_VIOLATION", "The executor stopped somewhere else than the gate did.")
            return
        self._take(command)
        offer = command.offer
        if offer and offer.epoch > self.epoch:
            self.id, self.epoch, self.mode = offer
            self.has_acknowledged = True
        elif not offer or offer.id != self.id:
            self.id = None
        self.fault = None
