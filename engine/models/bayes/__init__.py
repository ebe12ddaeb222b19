"""Naive Bayes, and tree-augmented naive Bayes (TAN), in which each feature may depend on one other."""
