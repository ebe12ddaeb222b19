"""Decision trees: one grower, and the working of what it grew."""
