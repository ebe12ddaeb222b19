"""The container of a project file: a zip of one JSON document and plain arrays."""

import hashlib
import io
import json
import math
import re
from collections.abc import Mapping
from typing import IO, Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
from numpy.typing import NDArray

from engine.progress import Progress

DOCUMENT_NAME = "project.json"
# Besides its tables' cells, a project may unpack to this much, and to this many times its own size.
_FREE_BYTES = 50_000_000
_MAX_COMPRESSION_RATIO = 100
_MAX_DOCUMENT_RATIO = 50
_MAX_DOCUMENT_BRACKETS = 1_000_000  # each list or object takes twenty times its length in memory
_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
_BYTES_PER_CELL = 32  # a number, a code, a value and a share of the row's id


class DecompressionBombError(ValueError):
    """The archive unpacks to far more than a real project of its size."""


def _size_limit(packed_size: int, cell_count: int) -> int:
    """Return the greatest number of bytes that an archive may unpack to."""
    return _FREE_BYTES + _MAX_COMPRESSION_RATIO * packed_size + _BYTES_PER_CELL * cell_count


def _is_document_too_large(package: ZipFile) -> bool:
    document = package.getinfo(DOCUMENT_NAME)
    return document.file_size > _FREE_BYTES + _MAX_DOCUMENT_RATIO * document.compress_size


def _has_too_many_brackets(text: bytes) -> bool:
    def count(json_text: bytes) -> int:
        return json_text.count(b"[") + json_text.count(b"{")

    # The user's own text may have any number, but taking it out is slow and seldom needed.
    return (
        count(text) > _MAX_DOCUMENT_BRACKETS and count(_JSON_STRING.sub(b"", text)) > _MAX_DOCUMENT_BRACKETS
    )


def compute_revision(package: ZipFile) -> str:
    """Return a digest of the archive's contents, made from the checksums in its directory."""
    checksums = [(part.filename, part.CRC, part.file_size) for part in package.infolist()]
    return hashlib.sha256(json.dumps(checksums).encode()).hexdigest()


class ArchiveWriter:
    """Collects arrays, and then writes them with the document that refers to them."""

    def __init__(self) -> None:
        self._arrays: dict[str, NDArray[Any]] = {}

    def add_array(self, name: str, array: NDArray[Any]) -> str:
        """Add an array, and return the name by which the document refers to it."""
        self._arrays[f"{name}.npy"] = array
        return f"{name}.npy"

    def write(
        self, stream: BinaryIO, document: Mapping[str, object], cell_count: int, progress: Progress
    ) -> str:
        """Write the archive and return its revision. `cell_count` is that of all its tables."""
        # A file name that is not valid text holds lone surrogates, which only JSON's escapes can carry.
        text = json.dumps(document, ensure_ascii=False, indent=1).encode(errors="backslashreplace")
        package = self._write_parts(stream, text, ZIP_DEFLATED, progress)
        max_size = _size_limit(stream.tell(), cell_count)
        if _is_document_too_large(package) or _unpacked_size(package) > max_size:
            # It packed so well that the reader would take it for a decompression bomb.
            stream.seek(0)
            stream.truncate()
            package = self._write_parts(stream, text, ZIP_STORED, progress)
        return compute_revision(package)

    def _write_parts(self, stream: BinaryIO, text: bytes, compression: int, progress: Progress) -> ZipFile:
        with ZipFile(stream, "w", compression, compresslevel=1) as package:
            for index, (name, array) in enumerate(self._arrays.items()):
                progress(index / len(self._arrays))
                with package.open(name, "w") as part:
                    np.save(part, array, allow_pickle=False)
            package.writestr(DOCUMENT_NAME, text)
        return package


class ArchiveReader:
    """Reads an archive that may be damaged or hostile, checking each size before it takes the memory.

    Whatever is amiss raises ValueError, LookupError or one of zipfile's errors.
    """

    def __init__(self, stream: BinaryIO) -> None:
        self._packed_size = stream.seek(0, io.SEEK_END)
        self._package = ZipFile(stream)
        if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in self._package.infolist()):
            raise ValueError("zipfile unpacks other kinds of compression without any bound.")
        self._unread = {part.filename: part for part in self._package.infolist()}
        self.revision = compute_revision(self._package)

    def read_document(self) -> Any:
        """Return the parsed JSON document. Like each array, it can be read only once."""
        if _is_document_too_large(self._package):
            raise DecompressionBombError
        with self._open(DOCUMENT_NAME) as part:
            # Without a size, zipfile would unpack past the declared one.
            text = part.read(self._package.getinfo(DOCUMENT_NAME).file_size)
        if _has_too_many_brackets(text):
            raise DecompressionBombError
        return json.loads(text)

    def require_plausible_size(self, cell_count: int) -> None:
        """Refuse an archive that unpacks to more than a project with so many table cells."""
        if _unpacked_size(self._package) > _size_limit(self._packed_size, cell_count):
            raise DecompressionBombError

    def array_length(self, name: str) -> int:
        """Return how many numbers an array holds, without reading them."""
        with self._package.open(name) as part:
            return math.prod(_read_array_header(part)[0])

    def read_array(self, name: str, kinds: str = "fiub", length: int | None = None) -> NDArray[Any]:
        """Read an array. `kinds` are numpy's letters for the types that it may have."""
        size = self._unread[name].file_size
        with self._open(name) as part:
            shape, dtype = _read_array_header(part)
            if dtype.kind not in kinds or (length is not None and shape != (length,)):
                raise ValueError(f"{name} has the wrong type or shape.")
            if part.tell() + math.prod(shape) * dtype.itemsize != size:
                raise ValueError(f"{name} is not as long as its header says.")
            part.seek(0)
            return np.lib.format.read_array(part, allow_pickle=False)

    def _open(self, name: str) -> IO[bytes]:
        # Each part is read once at most, so the archive's size bounds the memory.
        return self._package.open(self._unread.pop(name))


def _read_array_header(part: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    """Return the shape and the dtype that a .npy file declares."""
    if np.lib.format.read_magic(part) != (1, 0):
        raise ValueError("An array of numbers has a header of version 1.")
    shape, _is_fortran_order, dtype = np.lib.format.read_array_header_1_0(part)
    return shape, dtype


def _unpacked_size(package: ZipFile) -> int:
    return sum(part.file_size for part in package.infolist())
