"""The project: everything that the user has chosen, as one immutable value."""
