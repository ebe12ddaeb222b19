"""Formulas as they are typed in Excel: their syntax, their types and their values."""
