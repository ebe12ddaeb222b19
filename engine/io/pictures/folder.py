"""What a folder holds, and the class that each file's place in it gives."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from engine.errors import DataError
from engine.messages import message
from engine.progress import Progress

MAX_FILES = 100_000
_HIDDEN = (".", "__MACOSX")  # how such names begin; a Mac's archiver leaves the second


@dataclass(frozen=True)
class PictureFolder:
    """The lists hold paths relative to `path`."""

    path: Path
    files: list[Path] = field(default_factory=list)  # class by class, then those with no class
    sub_folders: list[Path] = field(default_factory=list)
    hidden: list[Path] = field(default_factory=list)
    unreadable: list[Path] = field(default_factory=list)


def class_from_path(file: Path) -> str:
    """Empty for a file that is in no sub-folder."""
    return replace_invalid_characters(file.parts[0]) if len(file.parts) > 1 else ""


def replace_invalid_characters(name: str) -> str:
    """A name from an old archive may hold bytes that are no text, and could be neither shown nor saved."""
    return name.encode(errors="replace").decode()


def scan_folder(path: Path, progress: Progress) -> PictureFolder:
    folder, count = PictureFolder(path), 0

    def refused(error: OSError) -> None:
        if Path(error.filename) == path:
            raise _unopened(path, error) from error
        folder.unreadable.append(Path(error.filename).relative_to(path))

    for place, folders, files in os.walk(path, onerror=refused, followlinks=True):
        progress(0)
        inner = Path(place).relative_to(path)
        if (count := count + len(folders) + len(files)) > MAX_FILES:
            raise _too_many(path)
        if any(Path(place).samefile(path / above) for above in inner.parents):  # a link led in a circle
            folder.unreadable.append(inner)
            folders.clear()
            continue
        folder.hidden.extend(inner / name for name in (*folders, *files) if name.startswith(_HIDDEN))
        folder.files.extend(inner / name for name in files if not name.startswith(_HIDDEN))
        folders[:] = [name for name in folders if not name.startswith(_HIDDEN)]
        if not inner.parts:
            folder.sub_folders.extend(map(Path, folders))
    for paths in (folder.files, folder.sub_folders, folder.hidden, folder.unreadable):
        paths.sort(key=_natural_order)
    return folder


def _natural_order(path: Path) -> tuple[object, ...]:
    """2 comes before 10, and the top level last."""

    def pieces(name: str) -> list[object]:
        split = re.split("([0-9]+)", name.casefold())
        return [int(piece) if place % 2 else piece for place, piece in enumerate(split)]

    return len(path.parts) == 1, [(pieces(name), name) for name in path.parts]


def _too_many(path: Path) -> DataError:
    return DataError(
        message("“{folder}” holds more than {n} files.", folder=path.name, n=MAX_FILES),
        message("Choose the folder that holds just your pictures, or copy a sample of them into a new one."),
    )


def _unopened(path: Path, error: OSError) -> DataError:
    if isinstance(error, FileNotFoundError):
        return DataError(
            message("There is no folder “{name}” in “{folder}”.", name=path.name, folder=str(path.parent)),
            message("Put it back, or import the pictures from where they are now."),
        )
    return DataError(
        message("“{file}” could not be opened ({reason}).", file=path.name, reason=error.strerror),
        message("Choose a folder that you may read."),
    )
