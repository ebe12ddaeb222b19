"""Tree ensembles: random forests, bagging, extra trees, trees embedding and the isolation forest."""
