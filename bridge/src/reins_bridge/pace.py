"""When to read, send and write, so that writes are a period apart however long a read takes."""

import math
import time

# Of a period. A late write is made up for this gently, since a burst would be a burst of speed.
SHORTEST_GAP = 0.9


def sleep_until(at: float) -> None:
    if (left_s := at - time.monotonic()) > 0:
        time.sleep(left_s)


class Pace:
    def __init__(self, period_s: float) -> None:
        self.period_s = period_s
        self.state_at = time.monotonic()
        self.wrote_at = -math.inf
        # How long a state waits for a read that is due.
        self.grace_s = max(0.001, (1 - SHORTEST_GAP) * period_s)
        self._quickest_answer_s = period_s

    def read_at(self, usual_read_s: float) -> float:
        return self.state_at - (usual_read_s if usual_read_s > self.grace_s else 0)

    def await_write(self) -> None:
        now = time.monotonic()
        self._quickest_answer_s = min(self._quickest_answer_s, now - self.state_at)
        sleep_until(self.wrote_at + SHORTEST_GAP * self.period_s)
        self.wrote_at = time.monotonic()

    def plan(self, is_answered: bool) -> None:
        """With no answer, the next state goes at once, to give the runtime a whole period."""
        soonest = self.wrote_at + SHORTEST_GAP * self.period_s - self._quickest_answer_s
        self.state_at = max(self.state_at + self.period_s, soonest) if is_answered else self.wrote_at
