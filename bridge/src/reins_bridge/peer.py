"""A runtime's control connection, as seen by a loop that must never block on it."""

import select
import time
from collections.abc import Callable
from threading import Event

from websockets.sync.server import ServerConnection

from reins_bridge.messages import Message, decode, encode

POLL_S = 0.1


class Ending(Exception):
    """The bridge ends the connection, and this says why."""


class Peer:
    def __init__(self, connection: ServerConnection, is_quitting: Callable[[], bool]) -> None:
        self.released = Event()
        self.farewell: str | None = None
        self._connection = connection
        self._is_quitting = is_quitting

    def send(self, message: Message) -> None:
        """Drops the message if the peer has long stopped reading."""
        try:
            has_room = bool(select.select([], [self._connection.socket], [], 0)[1])
        except (OSError, ValueError):  # Closed, as the next `receive` will say.
            return
        if has_room:
            self._connection.send(encode(message))

    def receive(self, until: float) -> Message | None:
        while not self._is_quitting():
            left_s = until - time.monotonic()
            try:
                return decode(self._connection.recv(max(0, min(left_s, POLL_S))))
            except TimeoutError:
                if left_s <= POLL_S:
                    return None
        raise Ending("The bridge was told to quit.")
