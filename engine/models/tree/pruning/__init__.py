"""Cutting a grown tree back. Each way of pruning writes a log, and the pruned tree is its replay."""
