"""Exports that are text: SQL, Graphviz DOT and Markdown."""
