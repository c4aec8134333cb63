"""The lease check, the watchdog and the stored stop. No I/O, and no clock of its own."""

from collections.abc import Sequence

from reins_bridge.messages import Command, Message, Offer

SAME_PLACE = 1e-9
ZERO = (0.0, 0.0, 0.0)
KEYS_KEPT = 4096


class Keys:
    """The newest idempotency keys that were accepted. They outlive a connection."""

    def __init__(self) -> None:
        self._seen: dict[str, None] = {}

    def accept(self, key: str) -> bool:
        if key in self._seen:
            return False
        self._seen[key] = None
        if len(self._seen) > KEYS_KEPT:
            del self._seen[next(iter(self._seen))]
        return True


class Lease:
    """One connection's. It never plans: it plays a command, or the stop that came with the last one.

    A base's `position` is a velocity, and each of its stops ends in zero.
    """

    def __init__(
        self,
        ttl_ms: float,
        epoch: int = 0,
        holding: Sequence[float] | None = None,
        keys: Keys | None = None,
        is_base: bool = False,
    ) -> None:
        holding = ZERO if is_base else holding
        self.is_base = is_base
        self._has_rested = False
        self._keys = keys or Keys()
        self._resource: str | None = None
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

    @property
    def is_safe_zero(self) -> bool:
        return self.id is None and self._has_rested and not any(self.position or ())

    @property
    def driving_id(self) -> str | None:
        """The lease, if it is one under which a base may move."""
        return self.id if self._resource == "base" else None

    def observe(self, measures_rest: bool) -> None:
        """For a base, once a period."""
        self._has_rested = measures_rest and not any(self.position or ())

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
        if not self.is_base:  # A base's stop goes on, in case a later row is taken.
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
            return self._keeps_to_its_resource(command)
        if not self.fault:
            self.kill("LEASE_VIOLATION", f"A command under {command.lease} came while holding {self.id}.")
        return False

    def _keeps_to_its_resource(self, command: Command) -> bool:
        own = "base" if self.is_base else "arm"
        if self._resource == own or not (any(command.sent) if self.is_base else self._is_apart(command.sent)):
            return True
        self.kill("LEASE_VIOLATION", f"A command moves the {own} under the {self._resource}'s lease.")
        return False

    def _is_apart(self, other: Sequence[float] | None) -> bool:
        if self.position is None or other is None:
            return False
        return any(abs(there - here) > SAME_PLACE for there, here in zip(other, self.position, strict=True))

    def _is_ready_for(self, offer: Offer) -> bool:
        """A handoff between two owners of the arm is none of the base's concern."""
        if self.is_base:
            return self._has_rested or self._resource == offer.resource == "arm"
        return offer.resource != "base" or (self.is_at_rest and not self._is_apart(self._before[0]))

    def _change_lease(self, command: Command) -> None:
        self.position = self.position or command.sent
        if not self.is_base and self._is_apart(command.sent):
            if not self.fault:
                self.kill("LEASE_VIOLATION", "The executor stopped somewhere else than the gate did.")
            return
        self._take(command)
        offer = command.offer
        self.fault = None
        if offer and offer.epoch > self.epoch and self._is_ready_for(offer):
            self._acknowledge(offer)
        elif not offer or offer.id != self.id:
            self.id = None

    def _acknowledge(self, offer: Offer) -> None:
        if offer.key is not None and not self._keys.accept(offer.key):
            self.kill("LEASE_VIOLATION", f"The key {offer.key} has had its effect already.")
            return
        self.id, self.epoch, self.mode, self._resource = offer.id, offer.epoch, offer.mode, offer.resource
        self.has_acknowledged = True
