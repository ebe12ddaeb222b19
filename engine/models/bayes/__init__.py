"""Naive Bayes, and the network that lets each input depend on one other."""
