"""Listing a folder of pictures, whose sub-folders name the classes."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from engine.errors import DataError
from engine.messages import message
from engine.progress import Progress

MAX_FILES = 100_000
_HIDDEN_PREFIXES = (".", "__MACOSX")  # a Mac's archiver leaves the second


@dataclass(frozen=True)
class PictureFolder:
    """The contents of a folder of pictures. The lists hold paths relative to `path`."""

    path: Path
    files: list[Path] = field(default_factory=list)  # class by class, then those with no class
    sub_folders: list[Path] = field(default_factory=list)
    hidden: list[Path] = field(default_factory=list)
    unreadable: list[Path] = field(default_factory=list)


def class_from_path(file: Path) -> str:
    """Return the name of a file's top sub-folder, or an empty string if it is in none."""
    return replace_invalid_characters(file.parts[0]) if len(file.parts) > 1 else ""


def replace_invalid_characters(name: str) -> str:
    """Replace bytes that are not text, which old archives leave in names and which cannot be saved."""
    return name.encode(errors="replace").decode()


def scan_folder(path: Path, progress: Progress) -> PictureFolder:
    """List a folder and everything below it, following links. Raises DataError above `MAX_FILES`."""
    folder = PictureFolder(path)
    entry_count = 0

    def record_error(error: OSError) -> None:
        if Path(error.filename) == path:
            raise _explain_open_error(path, error) from error
        folder.unreadable.append(Path(error.filename).relative_to(path))

    for directory, folders, files in os.walk(path, onerror=record_error, followlinks=True):
        progress(0)
        relative = Path(directory).relative_to(path)
        entry_count += len(folders) + len(files)
        if entry_count > MAX_FILES:
            raise _too_many_files_error(path)
        if any(
            Path(directory).samefile(path / ancestor) for ancestor in relative.parents
        ):  # a link led in a circle
            folder.unreadable.append(relative)
            folders.clear()
            continue
        folder.hidden.extend(
            relative / name for name in (*folders, *files) if name.startswith(_HIDDEN_PREFIXES)
        )
        folder.files.extend(relative / name for name in files if not name.startswith(_HIDDEN_PREFIXES))
        folders[:] = [name for name in folders if not name.startswith(_HIDDEN_PREFIXES)]
        if not relative.parts:
            folder.sub_folders.extend(map(Path, folders))
    for paths in (folder.files, folder.sub_folders, folder.hidden, folder.unreadable):
        paths.sort(key=_natural_sort_key)
    return folder


def _natural_sort_key(path: Path) -> tuple[object, ...]:
    """Return a sort key that puts 2 before 10, and the top level last."""

    def split_at_numbers(name: str) -> list[object]:
        split = re.split("([0-9]+)", name.casefold())
        return [int(piece) if index % 2 else piece for index, piece in enumerate(split)]

    return len(path.parts) == 1, [(split_at_numbers(name), name) for name in path.parts]


def _too_many_files_error(path: Path) -> DataError:
    return DataError(
        message("“{folder}” holds more than {n} files.", folder=path.name, n=MAX_FILES),
        message("Choose the folder that holds just your pictures, or copy a sample of them into a new one."),
    )


def _explain_open_error(path: Path, error: OSError) -> DataError:
    if isinstance(error, FileNotFoundError):
        return DataError(
            message("There is no folder “{name}” in “{folder}”.", name=path.name, folder=str(path.parent)),
            message("Put it back, or import the pictures from where they are now."),
        )
    return DataError(
        message("“{file}” could not be opened ({reason}).", file=path.name, reason=error.strerror),
        message("Choose a folder that you may read."),
    )
