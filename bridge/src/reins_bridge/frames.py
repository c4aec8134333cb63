"""Sends pictures, on a socket and threads of their own."""

import socket
import time
from contextlib import suppress
from functools import partial
from threading import Lock

from websockets.exceptions import ConnectionClosed
from websockets.protocol import State
from websockets.sync.server import ServerConnection

from reins_bridge.driver import Driver
from reins_bridge.lane import Lane
from reins_bridge.listener import PING_S

POLL_S = 0.005


class FrameSender:
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._lane = Lane("frames")
        self._turn = Lock()

    def serve(self, peer: ServerConnection) -> None:
        with self._turn, suppress(ConnectionClosed, OSError):
            if not self._driver.description.cameras:
                peer.recv()  # Only waits for the peer to leave.
                return
            sent = None
            while peer.protocol.state is State.OPEN:
                # None is fetched while the last is being sent, so a slow reader gets only the newest.
                frames = self._driver.frames()
                for frame in () if frames is sent else frames:
                    self._send(peer, frame)
                sent = frames
                time.sleep(POLL_S)

    def _send(self, peer: ServerConnection, frame: bytes) -> None:
        sending = self._lane.begin(partial(peer.send, frame))
        # A send to a frozen peer blocks the pings too, which would otherwise end this connection.
        if not sending.ends_within(2 * PING_S):
            peer.socket.shutdown(socket.SHUT_RDWR)
        sending.result()
