"""Opening files, and writing them so that a failure leaves the old one whole."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from engine.errors import DataError
from engine.messages import message


class WriteError(DataError):
    """The file could not be written; another name or folder may work."""


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as stream:
            yield stream
    except FileNotFoundError as error:
        raise DataError(
            message(
                "There is no file “{file}” in “{folder}”.", file=path.name, folder=str(path.absolute().parent)
            ),
            message("Check its name and folder."),
        ) from error
    except OSError as error:
        raise DataError(
            message("“{file}” could not be opened ({reason}).", file=path.name, reason=error.strerror),
            message("Choose a file that you may read, and close it in other programs."),
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write to a draft beside `path`, which takes its place only once it is complete."""
    path = Path(os.path.realpath(path))  # a link stays a link
    draft = path.parent / f".chalktree-{secrets.token_hex(4)}.tmp"
    try:
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(OSError):
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise _explained(error, path) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _explained(error: OSError, path: Path) -> WriteError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return WriteError(
            message("“{file}” could not be written because the disk is full.", file=path.name),
            message("Free some space, or save it on another disk."),
        )
    if error.errno == errno.ENOENT:
        return WriteError(
            message("The folder “{folder}” does not exist.", folder=str(path.parent)),
            message("Choose another folder."),
        )
    return WriteError(
        message("“{file}” could not be written ({reason}).", file=path.name, reason=error.strerror),
        message("If it is open in another program, close it there. Otherwise choose another name or folder."),
    )
