"""Telling a file that Chalktree wrote, and that nobody has saved since, from the user's own."""

import re
from pathlib import Path
from zipfile import BadZipFile, ZipFile

AUTHOR = "Chalktree"
_MAX_BYTES_READ = 10_000
# Any program that saves the workbook again changes the second time, or the order of these elements.
_UNTOUCHED_PROPERTIES = re.compile(
    rf"<cp:lastModifiedBy>{AUTHOR}</cp:lastModifiedBy>"
    r"<dcterms:created [^>]*>([^<]+)</dcterms:created><dcterms:modified [^>]*>\1<".encode()
)
_PDF_CREATOR = b"/Creator (\xfe\xff" + AUTHOR.encode("utf-16-be") + b")"
_PDF_PRODUCER = b"/Producer (\xfe\xff" + "Qt ".encode("utf-16-be")


def is_unchanged_export(path: Path) -> bool:
    """Return whether `path` is a workbook or a PDF that holds nothing but what Chalktree wrote."""
    try:
        if path.suffix.lower() == ".pdf":
            content = path.read_bytes()
            # An annotation is saved after the file's first end mark, with a second one.
            return _PDF_CREATOR in content and _PDF_PRODUCER in content and content.count(b"%%EOF") == 1
        with ZipFile(path) as package, package.open("docProps/core.xml") as properties:
            return bool(_UNTOUCHED_PROPERTIES.search(properties.read(_MAX_BYTES_READ)))
    except (OSError, BadZipFile, KeyError):
        return False
