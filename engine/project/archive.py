"""The container of a project file: a zip of one JSON document and plain arrays."""

import io
import json
from collections.abc import Mapping
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.typing import NDArray

DOCUMENT = "project.json"
_MOST_UNPACKED = 3_000_000_000  # bytes; a table at the size limit takes under a third of this


class ArchiveWriter:
    def __init__(self, stream: BinaryIO) -> None:
        self.package = ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1)

    def put_array(self, name: str, array: NDArray[Any]) -> str:
        """Returns what the document calls it."""
        with self.package.open(f"{name}.npy", "w") as part:
            np.save(part, array, allow_pickle=False)
        return f"{name}.npy"

    def put_document(self, document: Mapping[str, object]) -> None:
        # A file name that is not valid text holds lone surrogates, which only JSON's escapes can carry.
        text = json.dumps(document, ensure_ascii=False, indent=1)
        self.package.writestr(DOCUMENT, text.encode(errors="backslashreplace"))


class ArchiveReader:
    """Whatever is amiss raises ValueError, LookupError or one of zipfile's errors."""

    def __init__(self, stream: BinaryIO) -> None:
        self._package = ZipFile(stream)
        if sum(entry.file_size for entry in self._package.infolist()) > _MOST_UNPACKED:
            raise ValueError("It unpacks to more than any project.")

    def document(self) -> Any:
        return json.loads(self._package.read(DOCUMENT))

    def array(self, name: str, kinds: str = "fiub", length: int | None = None) -> NDArray[Any]:
        """`kinds` are numpy's letters for the types that it may have."""
        array = np.lib.format.read_array(io.BytesIO(self._package.read(name)), allow_pickle=False)
        if array.dtype.kind not in kinds or (length is not None and array.shape != (length,)):
            raise ValueError(f"{name} has the wrong type or shape.")
        return array
