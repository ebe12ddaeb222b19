"""The folder in which Chalktree keeps the user's own settings, safety copies and log."""

from pathlib import Path

from platformdirs import user_data_path


def user_data_folder() -> Path:
    """Return the folder, which may not exist yet. The window and the command line share it."""
    return user_data_path("Chalktree", appauthor=False)
