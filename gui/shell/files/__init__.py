"""Getting tables and projects into and out of the window."""
