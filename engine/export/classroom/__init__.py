"""Worksheets, answer keys and handouts, written as workbooks or PDF files."""
