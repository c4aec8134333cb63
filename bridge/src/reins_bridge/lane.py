"""A thread for calls that may hang."""

import time
from collections.abc import Callable
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Generic, TypeVar

T = TypeVar("T", covariant=True)
R = TypeVar("R")


class Call(Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        self.began_at = time.monotonic()
        self.took_s: float | None = None
        self._work = work
        self._error: BaseException | None = None
        self._running = Lock()
        self._running.acquire()

    def run(self) -> None:
        try:
            self._value = self._work()
        except BaseException as error:  # A driver's sys.exit() too.
            self._error = error
        self.took_s = time.monotonic() - self.began_at
        self._running.release()

    def ends_within(self, timeout_s: float) -> bool:
        return self.took_s is not None or self._running.acquire(timeout=max(0, timeout_s))

    def result(self, timeout_s: float = 0) -> T:
        # The second wait is for when this whole process was stalled, and the call with it.
        if not self.ends_within(timeout_s) and not self.ends_within(0.02):
            raise TimeoutError(f"no answer for {(time.monotonic() - self.began_at) * 1000:.0f} ms")
        if self._error:
            raise self._error
        return self._value


class Lane:
    """Unlike a ThreadPoolExecutor's, its thread does not keep the process from ending."""

    def __init__(self, name: str) -> None:
        self._calls: SimpleQueue[Callable[[], None]] = SimpleQueue()
        Thread(target=self._serve, name=name, daemon=True).start()

    def begin(self, work: Callable[[], R]) -> Call[R]:
        call = Call(work)
        self._calls.put(call.run)
        return call

    def _serve(self) -> None:
        while True:
            self._calls.get()()
