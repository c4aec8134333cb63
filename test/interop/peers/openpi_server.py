"""A server of ours on openpi's wire, with openpi-client's own encoding."""

import traceback

from openpi_client import msgpack_numpy
from steady_policy import answer, flags
from websockets.sync.server import ServerConnection, serve


def converse(connection: ServerConnection) -> None:
    connection.send(msgpack_numpy.packb({"robot": "test"}))
    for message in connection:
        try:
            actions = answer(msgpack_numpy.unpackb(message), 30)
        except ValueError:
            connection.send(traceback.format_exc())
            return
        connection.send(msgpack_numpy.packb({"actions": actions, "server_timing": {"infer_ms": 1.0}}))


arguments = flags().parse_args()
with serve(converse, arguments.host, arguments.port, compression=None, max_size=None) as server:
    server.serve_forever()
