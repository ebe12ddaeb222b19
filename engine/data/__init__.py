"""Tables: immutable columns that remember how each cell was written."""
