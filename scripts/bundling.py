"""What goes into a binary, and how each system is told what it is."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import files
from pathlib import Path
from typing import Any

from PyInstaller.depend.bindepend import get_imports
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

import resources
from engine.version import VERSION

Entry = tuple[str, str, str]  # PyInstaller's: where it goes, where it comes from, and its kind

# Libraries import these if they find them, and the tests' environment has them. readline is GPL only.
UNUSED_MODULES = [
    *("babel", "hypothesis", "matplotlib", "mypy", "lxml", "PIL", "pygments", "pytest", "rich"),
    *("scipy", "setuptools", "sklearn", "threadpoolctl", "tkinter", "yaml", "typing_extensions", "psutil"),
    *("PySide6.QtNetwork", "readline", "ssl", "_ssl", "curses", "sqlite3", "charset_normalizer"),
]
# Parts of Qt that Chalktree never loads. The virtual keyboard is also GPL only.
_UNUSED_QT_FOLDERS = {"egldeviceintegrations", "generic", "networkinformation", "tls"}
_UNUSED_QT_FILES = ("virtualkeyboard", "qgtk3", "eglfs", "qlinuxfb", "qminimalegl", "qvkkhr", "qvnc", "qpdf")
_GPL_ONLY = (
    "charts",
    "graphs",
    "datavisualization",
    "virtualkeyboard",
    "quick3d",
    "waylandcompositor",
    "readline",
)
_OPENED_ENDINGS = ["xlsx", "xlsm", "xls", "xlsb", "ods", "csv", "tsv", "txt", "data", "arff"]

# chardet is compiled, so its imports cannot be seen. One is a module whose name changes with each build.
CHARDET_RUNTIME = [file.name.split(".")[0] for file in files("chardet") or () if "__mypyc" in file.name]

MAC_DESCRIPTION = {
    "CFBundleShortVersionString": VERSION,
    "CFBundleLocalizations": ["en", "zh-Hans"],
    "NSHighResolutionCapable": True,
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": name,
            "CFBundleTypeExtensions": endings,
            "CFBundleTypeRole": role,
            "LSHandlerRank": rank,
        }
        for name, endings, role, rank in (
            ("Chalktree project", ["chalktree"], "Editor", "Owner"),
            ("Table", _OPENED_ENDINGS, "Viewer", "Alternate"),
        )
    ],
}


def own_files() -> list[tuple[str, str]]:
    patterns = ("examples/*", "icons/*", "linux/*", "samples/*", "thumbnails/*", "translations/*.mo")
    return [(str(resources.FOLDER / pattern), f"resources/{Path(pattern).parent}") for pattern in patterns]


def orphans(binaries: Sequence[Entry]) -> set[str]:
    """The libraries that only the unused parts of Qt would load, such as all of GTK."""
    loads = {
        Path(name): {Path(library).name for library, _place in get_imports(source)}
        for name, source, kind in binaries
        if kind != "SYMLINK"
    }
    found = {library for path, libraries in loads.items() if not _is_used(path) for library in libraries}
    while wanted := found.intersection(
        library for path in loads if _is_used(path) and path.name not in found for library in loads[path]
    ):
        found -= wanted
    return found


def needed(entries: Iterable[Entry], orphans: set[str]) -> list[Entry]:
    kept = [entry for entry in entries if _is_used(path := Path(entry[0])) and path.name not in orphans]
    if barred := [
        name for name, _source, _kind in kept if any(word in Path(name).name.lower() for word in _GPL_ONLY)
    ]:
        raise SystemExit(f"These may only be shipped under the GPL: {barred}")
    return kept


def _is_used(path: Path) -> bool:
    if "translations" in path.parts and "PySide6" in path.parts:
        return path.name == "qtbase_zh_CN.qm"
    is_of_qt = "PySide6" in path.parts or "qt6" in path.name.lower()
    is_spare = _UNUSED_QT_FOLDERS & set(path.parts) or any(
        name in path.name.lower() for name in _UNUSED_QT_FILES
    )
    return not (is_of_qt and is_spare)


def icon_in(folder: Path) -> str | None:
    """A program for Linux holds no icon: its window and its desktop entry do."""
    kinds: dict[str, tuple[str, int]] = {"win32": ("ico", 256), "darwin": ("icns", 512)}
    if sys.platform not in kinds:
        return None
    kind, side = kinds[sys.platform]
    reader, path = (
        QImageReader(str(resources.FOLDER / "icons" / "chalktree.svg")),
        folder / f"chalktree.{kind}",
    )
    reader.setScaledSize(QSize(side, side))
    if not reader.read().save(str(path)):
        raise SystemExit(f"The icon could not be written to {path}.")
    return str(path)


def windows_version() -> Any:
    if sys.platform == "win32":
        from PyInstaller.utils.win32 import versioninfo as parts

        numbers = (*map(int, VERSION.split(".")), 0)
        words = {
            "ProductName": "Chalktree",
            "FileDescription": "Chalktree",
            "ProductVersion": VERSION,
            "FileVersion": VERSION,
        }
        table = parts.StringTable("040904B0", [parts.StringStruct(*item) for item in words.items()])
        english = parts.VarFileInfo([parts.VarStruct("Translation", [0x409, 1200])])
        return parts.VSVersionInfo(
            parts.FixedFileInfo(numbers, numbers), [parts.StringFileInfo([table]), english]
        )
    return None


def finish(folder: Path, licences: Path) -> None:
    """Puts beside the program what its user should see, and packs it all up."""
    if sys.platform == "win32":  # for “chalktree” a console takes the .com, and a double click the .exe
        (folder / "console.exe").rename(folder / "chalktree.com")
    elif sys.platform == "linux":
        shutil.copy(resources.FOLDER / "linux" / "add-to-menu", folder)
    if folder.suffix != ".app":  # which is sealed by its signature
        shutil.copy(licences, folder)
    system = {"win32": "windows", "darwin": "macos"}.get(str(sys.platform), "linux")
    kind = "zip" if system == "windows" else "gztar"  # a zip would lose the links
    shutil.make_archive(
        str(folder.parent / f"chalktree-{VERSION}-{system}"), kind, folder.parent, folder.name
    )
