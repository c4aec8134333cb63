"""A server of ours on GR00T's wire. Like the real ones, it speaks only one of the two array encodings."""

import io
from typing import Any

import msgpack
import msgpack_numpy
import numpy as np
import zmq
from steady_policy import answer, flags


def to_npy(array: np.ndarray) -> dict[str, Any]:
    np.save(file := io.BytesIO(), array)
    return {"__ndarray_class__": True, "as_npy": file.getvalue()}


def from_npy(value: dict[str, Any]) -> object:
    return np.load(io.BytesIO(value["as_npy"])) if "__ndarray_class__" in value else value


ENCODINGS = {
    "npy": (to_npy, from_npy, "__ModalityConfig_class__"),
    "msgpack-numpy": (msgpack_numpy.encode, msgpack_numpy.decode, "__ModalityConfig__"),
}
# The keys and the number of time steps.
MODALITIES = {
    "video": (["front"], 1),
    "state": (["arm"], 1),
    "action": (["arm", "wrist"], 16),
    "language": (["annotation.human.task_description"], 1),
}


def respond(request: dict[str, Any], marker: str) -> object:
    match request["endpoint"]:
        case "ping":
            return {"status": "ok"}
        case "reset":
            return {}
        case "get_modality_config":
            return {
                name: {marker: True, "as_json": {"modality_keys": keys, "delta_indices": [*range(steps)]}}
                for name, (keys, steps) in MODALITIES.items()
            }
        case "get_action":
            batch = answer(request["data"]["observation"], 16)[None]
            # Not in the order of the modality config, which is the one that counts.
            return [{"wrist": batch[..., 4:], "arm": batch[..., :4]}, {}]
    raise ValueError(f"no endpoint {request['endpoint']}")


parser = flags()
parser.add_argument("--encoding", choices=ENCODINGS, required=True)
arguments = parser.parse_args()
encode, decode, marker = ENCODINGS[arguments.encoding]
socket = zmq.Context().socket(zmq.REP)
socket.bind(f"tcp://{arguments.host}:{arguments.port}")
while True:
    try:
        reply = respond(msgpack.unpackb(socket.recv(), object_hook=decode), marker)
    except ValueError as error:
        reply = {"error": str(error)}
    socket.send(msgpack.packb(reply, default=encode))
