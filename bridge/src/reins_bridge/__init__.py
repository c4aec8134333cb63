"""Connects a robot's Python driver to the Reins runtime."""
