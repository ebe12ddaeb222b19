"""The window. Panels read the session and never call each other."""
