"""What the panels share: the open document, the selection, results and background jobs."""
