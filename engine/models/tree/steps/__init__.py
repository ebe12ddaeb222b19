"""Builds the working of a tree: its growth, its pruning and its predictions."""
