"""The listening socket, and whom it refuses."""

import hmac
import re
import socket
from collections.abc import Callable, Mapping
from http import HTTPStatus
from threading import Lock, Thread

from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.sync.server import ServerConnection, serve
from websockets.typing import Subprotocol

from reins_bridge.backend import InputError
from reins_bridge.messages import VERSION

TOKEN_VARIABLE = "REINS_BRIDGE_TOKEN"
SUBPROTOCOL = Subprotocol(f"reins.executor.{VERSION}")
LOOPBACK = re.compile(r"(localhost|127(\.\d{1,3}){3}|::1|\[::1\])(:\d+)?", re.IGNORECASE)
MAX_BYTES = 2**20
MAX_READERS = 16
# A peer that answers no ping loses its place within twice this.
PING_S = 3


class Listener:
    def __init__(self, host: str, port: int, token: str | None) -> None:
        """Takes the port at once, so that a mistake shows before the driver is touched."""
        if not token and not LOOPBACK.fullmatch(host):
            raise InputError(
                f"--host {host} can be reached from other machines. "
                f"Set {TOKEN_VARIABLE} to the same secret here and for the runtime."
            )
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family)
        except (OSError, OverflowError) as error:
            raise InputError(f"Cannot listen on {host}:{port}: {error}. Change --host or --port.") from None
        self.url = f"bridge://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}"
        self._token = token
        self._holders: dict[str, list[ServerConnection]] = {}
        self._admitting = Lock()

    def serve(self, routes: Mapping[str, Callable[[ServerConnection], None]]) -> None:
        """Each connection is handled on a thread of its own."""

        def handle(peer: ServerConnection) -> None:
            assert peer.request
            routes[peer.request.path](peer)

        def admit(peer: ServerConnection, request: Request) -> Response | None:
            refusal = self._stranger(request) or self._misfit(request, routes) or self._claim(peer, request)
            return peer.respond(*refusal) if refusal else None

        server = serve(
            handle,
            sock=self._socket,
            subprotocols=[SUBPROTOCOL],
            process_request=admit,
            compression=None,
            max_size=MAX_BYTES,
            ping_interval=PING_S,
            ping_timeout=PING_S,
            close_timeout=0.5,
        )
        Thread(target=server.serve_forever, name="listener", daemon=True).start()

    def _stranger(self, request: Request) -> tuple[HTTPStatus, str] | None:
        headers = request.headers
        if "Origin" in headers:
            return HTTPStatus.FORBIDDEN, "Web pages are not served."
        if not self._token:
            is_local = LOOPBACK.fullmatch(",".join(headers.get_all("Host")))
            return None if is_local else (HTTPStatus.FORBIDDEN, "The host is not a loopback name.")
        given = ",".join(headers.get_all("Authorization")).encode(errors="replace")
        if hmac.compare_digest(given, f"Bearer {self._token}".encode()):
            return None
        return HTTPStatus.UNAUTHORIZED, f"Set {TOKEN_VARIABLE} to the bridge's token."

    def _misfit(self, request: Request, routes: Mapping[str, object]) -> tuple[HTTPStatus, str] | None:
        if request.path not in routes:
            return HTTPStatus.NOT_FOUND, f"The paths are {', '.join(routes)}."
        asked = re.split(r"\s*,\s*", ",".join(request.headers.get_all("Sec-WebSocket-Protocol")))
        return (
            None if SUBPROTOCOL in asked else (HTTPStatus.BAD_REQUEST, f"This bridge speaks {SUBPROTOCOL}.")
        )

    def _claim(self, peer: ServerConnection, request: Request) -> tuple[HTTPStatus, str] | None:
        with self._admitting:
            known = self._holders.get(request.path, [])
            holders = [holder for holder in known if holder.protocol.state in (State.CONNECTING, State.OPEN)]
            if request.path != "/states" and holders:
                return HTTPStatus.CONFLICT, "Another runtime is connected."
            if len(holders) >= MAX_READERS:
                return HTTPStatus.SERVICE_UNAVAILABLE, f"{MAX_READERS} readers are connected."
            self._holders[request.path] = [*holders, peer]
        return None
