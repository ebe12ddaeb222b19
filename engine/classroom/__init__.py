"""Exercises made from a model's working: building them, grading answers, and preparing them for print."""
