"""Where the source files of this user's projects are.

A project is sent to other people, so it holds only a random key for a source outside its own folder.
The full path stays here, in the user's own settings.
"""

import json
import secrets
from contextlib import suppress
from pathlib import Path

from engine.files import WriteError, atomic_write
from engine.user_data import user_data_folder

_FILE_NAME = "sources.json"
_MAX_ENTRIES = 10_000


def find_path(key: str) -> Path | None:
    """Return the path that is remembered under `key`, if this user has one."""
    path = _paths_by_key().get(key)
    return Path(path) if path else None


def remember_path(path: Path) -> str:
    """Return the key under which `path` is remembered."""
    paths = _paths_by_key()
    for key, known in paths.items():
        if known == str(path):
            return key
    key = secrets.token_hex(8)
    entries = [*paths.items(), (key, str(path))][-_MAX_ENTRIES:]
    # The project holds the whole table, so it is still worth saving if the settings cannot be written.
    with suppress(OSError, WriteError):
        user_data_folder().mkdir(parents=True, exist_ok=True)
        with atomic_write(user_data_folder() / _FILE_NAME) as stream:
            stream.write(json.dumps(dict(entries), indent=1).encode())
    return key


def _paths_by_key() -> dict[str, str]:
    try:
        return dict(json.loads((user_data_folder() / _FILE_NAME).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
