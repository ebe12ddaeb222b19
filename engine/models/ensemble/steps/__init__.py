"""The working of the forests."""
