"""Practice, worksheets and hand-outs."""
