"""Shows the robot's states to those who only watch: the readers of /states, and a bring-up."""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event

from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.sync.server import ServerConnection

from reins_bridge.driver import Driver
from reins_bridge.lease import Lease
from reins_bridge.messages import Message, encode
from reins_bridge.peer import POLL_S
from reins_bridge.witness import Witness

SHOW_EVERY_S = 0.02


class Lookout:
    def __init__(self, driver: Driver, hello: Callable[[], Message], witness: Witness | None) -> None:
        self._driver, self._hello, self._witness = driver, hello, witness
        self._readers: set[Event] = set()
        self._newest: Message = {}
        self._tick = 0
        self._due_at = 0.0

    @property
    def is_watched(self) -> bool:
        return self._witness is not None or bool(self._readers)

    def show(self, lease: Lease) -> None:
        """On the control thread, after each read. It never waits for a reader."""
        self._tick += 1
        if not self.is_watched or time.monotonic() < self._due_at:
            return
        self._due_at = time.monotonic() + SHOW_EVERY_S
        state = self._driver.view()
        state.update(type="state", step=self._tick, fault=self._driver.fault, report=lease.report)
        state.update(taken=lease.taken, stopSteps=lease.stop_steps)
        self._newest = state
        for has_news in self._readers.copy():
            has_news.set()
        if self._witness:
            self._witness.see(self._hello(), state)

    def serve(self, peer: ServerConnection) -> None:
        has_news = Event()
        self._readers.add(has_news)
        try:
            with suppress(ConnectionClosed, OSError):
                self._feed(peer, has_news)
        finally:
            self._readers.discard(has_news)

    def _feed(self, peer: ServerConnection, has_news: Event) -> None:
        """A ping follows each state, and the next waits for its pong. So no old states queue up."""
        peer.send(encode(self._hello()))
        taken = None
        while not has_spoken(peer):
            if taken and not taken.wait(POLL_S):
                continue
            has_news.clear()
            if has_news.wait(POLL_S):
                peer.send(encode(self._newest))
                taken = peer.ping()
        peer.close(CloseCode.POLICY_VIOLATION, "This path is read-only.")


def has_spoken(peer: ServerConnection) -> bool:
    try:
        peer.recv(0)
    except TimeoutError:
        return False
    return True
