"""Base classes, settings and steps of the working that several families of methods share."""
