"""Prunes grown trees. Each method writes a log, and replaying the log gives the pruned tree."""
