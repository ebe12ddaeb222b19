"""The docked panels. They share a session and never import each other."""
