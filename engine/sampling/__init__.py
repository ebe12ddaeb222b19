"""Choosing which rows train a model and which test it."""
