"""The recorded steps from a file's cells to a model's columns, and reading later rows by the same steps."""
