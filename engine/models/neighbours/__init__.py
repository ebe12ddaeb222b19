"""Nearest neighbours: a case gets the vote of the training rows around it."""
