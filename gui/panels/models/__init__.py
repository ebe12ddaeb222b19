"""The list of models and their settings."""
