"""The inside of a forest."""
