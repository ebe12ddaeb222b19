"""Finding the best split of every column at every node of a level."""
