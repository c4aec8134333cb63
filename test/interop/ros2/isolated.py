"""Imported before rclpy, since DDS discovery multicasts on every interface."""

import socket

assert [name for _, name in socket.if_nameindex()] == ["lo"], "Run this in a namespace with only loopback."
