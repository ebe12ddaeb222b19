"""Finds the best split of every feature at every node of a level."""
