"""Serves one runtime after another, and keeps what must outlive each."""

import time
import uuid
from contextlib import suppress
from dataclasses import asdict
from queue import Empty, SimpleQueue

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import ServerConnection

from reins_bridge.driver import Driver
from reins_bridge.lease import Keys, Lease
from reins_bridge.lookout import SHOW_EVERY_S, Lookout
from reins_bridge.messages import VERSION, Malformed, Message, Start, start_of
from reins_bridge.peer import POLL_S, Ending, Peer
from reins_bridge.session import Session
from reins_bridge.witness import Witness

# A runtime may load its model and policy between hello and start.
START_LIMIT_S = 600


class Bridge:
    def __init__(self, driver: Driver, base_port: int | None = None, witness: Witness | None = None) -> None:
        # A plain flag, since a signal handler sets it and must take no lock.
        self.is_quitting = False
        self._driver = driver
        self._waiting: SimpleQueue[Peer] = SimpleQueue()
        self._robot_epoch = uuid.uuid4().hex
        self._base_port = base_port
        self._keys = Keys()
        self._epoch = 0
        self._holding: dict[str, float] = {}
        self.lookout = Lookout(driver, self._hello, witness)

    def admit(self, connection: ServerConnection) -> None:
        """On the connection's thread, which closes it afterwards, so that `run` never waits for that."""
        peer = Peer(connection, lambda: self.is_quitting)
        self._waiting.put(peer)
        peer.released.wait()
        if peer.farewell:
            with suppress(ConnectionClosed):
                peer.send({"type": "error", "message": peer.farewell})

    def run(self) -> None:
        while not self.is_quitting:
            with suppress(Empty):
                self._serve(self._waiting.get(timeout=self._glance()))

    def _glance(self) -> float:
        """With no run, the robot is only read, and only while it is watched. Gives the wait in s."""
        if not self.lookout.is_watched:
            return POLL_S
        self._driver.glance(SHOW_EVERY_S)
        self.lookout.show(Lease(0, self._epoch, None, self._keys, self._driver.is_base))
        return SHOW_EVERY_S

    def _serve(self, peer: Peer) -> None:
        session = None
        try:
            start = self._greet(peer)
            session = Session(self._driver, peer, start, self._lease_for(start), self.lookout)
            session.run()
        except ConnectionClosed:
            pass
        except (Malformed, Ending) as error:
            peer.farewell = f"{self._driver.description.device}: {error}"
        finally:
            peer.released.set()
            if session:
                session.stop()
                self._epoch = session.lease.epoch
                # In lockstep each run begins with a reset.
                self._holding |= {} if self._driver.lockstep or self._driver.is_base else session.written

    def _greet(self, peer: Peer) -> Start:
        peer.send(self._hello())
        give_up_at = time.monotonic() + START_LIMIT_S
        while (message := peer.receive(self._glance() + time.monotonic())) is None:
            if time.monotonic() > give_up_at:
                raise Ending(f"No run was started within {START_LIMIT_S} s.")
        return start_of(
            message, [joint.name for joint in self._driver.description.joints], self._driver.is_base
        )

    def _lease_for(self, start: Start) -> Lease:
        is_held = all(name in self._holding for name in start.joints)
        holding = [self._holding[name] for name in start.joints] if is_held else None
        return Lease(start.lease_ttl_ms, self._epoch, holding, self._keys, self._driver.is_base)

    def _hello(self) -> Message:
        description = self._driver.description
        return {
            "type": "hello",
            "version": VERSION,
            "resource": "base" if self._driver.is_base else "arm",
            "basePort": self._base_port,
            "navigates": description.navigates,
            "device": description.device,
            "identity": asdict(description.identity),
            "robotEpoch": self._robot_epoch,
            "simulated": self._driver.simulated,
            "lockstep": self._driver.lockstep,
            "joints": [asdict(joint) for joint in description.joints],
            "commands": ["velocity" if self._driver.is_base else "position"],
            "hasWrench": description.has_wrench,
            "cameras": list(description.cameras),
            "unchecked": list(description.unchecked),
            "epoch": self._epoch,
            "holding": self._holding or None,
        }
