"""The working, a step at a time."""
