"""Fails unless openpi's own client gets on with the server at the given URL."""

import sys

import numpy as np
from openpi_client.websocket_client_policy import WebsocketClientPolicy
from steady_policy import STEP

client = WebsocketClientPolicy(sys.argv[1])
assert client.get_server_metadata() == {"robot": "test"}
np.testing.assert_array_equal(client.infer({"state": np.zeros(6)})["actions"], [STEP] * 30)
