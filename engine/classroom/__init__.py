"""Exercises from a model's working: setting them, marking them, and laying them out on paper."""
