"""The working as data: steps made of expressions, and the ways of writing them out."""
