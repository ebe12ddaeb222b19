"""Colours, markers and the light and dark appearance."""
