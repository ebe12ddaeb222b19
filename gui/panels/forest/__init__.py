"""The views of an ensemble: the choice of one of its trees, and its diagnostics."""
