"""Renderers that write an expression tree as plain text, LaTeX, SVG or an Excel formula."""
