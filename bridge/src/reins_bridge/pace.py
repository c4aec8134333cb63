"""When to read, send and write, so that writes are a period apart however long a read takes."""

import math
import time

# Lateness is made up for only this much in each period, since a burst of writes is a burst of speed.
CATCH_UP_SHARE = 0.1
# How closely a sleep can be timed.
SLEEP_ERROR_S = 0.0003


def sleep_until(at: float) -> None:
    if (left_s := at - time.monotonic()) > 0:
        time.sleep(left_s)


class Pace:
    def __init__(self, period_s: float) -> None:
        self.period_s = period_s
        self.state_at = time.monotonic()
        self.wrote_at = -math.inf
        self._grace_s = max(0.001, CATCH_UP_SHARE * period_s)
        self._shortest_gap_s = period_s - max(SLEEP_ERROR_S, CATCH_UP_SHARE * period_s)
        self._quickest_answer_s = period_s
        self._quickest_write_s = math.inf
        self._write_began_at = 0.0

    def read_window(self, usual_read_s: float) -> tuple[float, float]:
        """When a read begins, and how long the state waits for it. Only a quick read may delay a state."""
        if usual_read_s > self._grace_s:
            return self.state_at - usual_read_s, self.state_at
        return self.state_at, self.state_at + self._grace_s

    def await_write(self) -> None:
        sleep_until(self.wrote_at + self._shortest_gap_s)
        self._write_began_at = time.monotonic()

    def wrote(self, is_typical: bool) -> None:
        """Counts back from the write's end, since it may have waited for the bus."""
        now = time.monotonic()
        self._quickest_answer_s = min(self._quickest_answer_s, self._write_began_at - self.state_at)
        took_s = now - self._write_began_at
        if is_typical:
            self._quickest_write_s = min(self._quickest_write_s, took_s)
        self.wrote_at = now - self._quickest_write_s if self._quickest_write_s <= took_s else now

    def plan(self, is_answered: bool) -> None:
        """With no answer, the next state goes at once, to give the runtime a whole period."""
        soonest = self.wrote_at + self._shortest_gap_s - self._quickest_answer_s
        self.state_at = max(self.state_at + self.period_s, soonest) if is_answered else self.wrote_at
