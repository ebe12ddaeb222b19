"""Gathers the licences of everything in the binary into one text."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import distribution, packages_distributions
from itertools import takewhile
from pathlib import Path

import resources

_LICENCE_FOLDER = resources.FOLDER / "licences"
_LGPL_PACKAGES = ("pyside6", "shiboken6")
_LICENCE_FILE_PATTERN = re.compile("licen[cs]e|copying|notice", re.IGNORECASE)


def collect_licences(modules: Iterable[str], libraries: Iterable[Path]) -> str:
    """Return all the licences as one text. Raise LookupError if a package has none."""
    parts = [
        ("Chalktree", _read(_LICENCE_FOLDER / "about.txt")),
        ("Qt and Qt for Python: LGPL 3", _read(_LICENCE_FOLDER / "LGPL-3.txt")),
        ("GPL 3, to which the LGPL refers", _read(_LICENCE_FOLDER / "GPL-3.txt")),
        (f"Python {sys.version.split()[0]}", _python_licence()),
        *_package_licences(modules),
        *_system_library_licences(libraries),
    ]
    return "\n\n".join(f"{'=' * 79}\n{title}\n{'=' * 79}\n\n{text.strip()}\n" for title, text in parts)


def _read(path: Path) -> str:
    return path.read_text("utf-8", errors="replace")


def _python_licence() -> str:
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    paths = (Path(folder) / "LICENSE.txt" for folder in folders)
    return _read(next(path for path in paths if path.exists()))


def _package_licences(modules: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield the title and the licence text of each package that provides one of `modules`."""
    owners = packages_distributions()
    names = {name for module in modules for name in owners.get(module.partition(".")[0], ())}
    for package in map(distribution, sorted({*names, "pyinstaller"} - {"chalktree"}, key=str.lower)):
        if package.name.lower().startswith(_LGPL_PACKAGES):
            continue
        files = package.files or []
        texts = [
            _read(Path(file.locate()))
            for file in files
            if ".dist-info" in str(file) and _LICENCE_FILE_PATTERN.search(str(file))
        ]
        if not texts:  # a single-module package may keep its licence in a header comment
            lines = next(file for file in files if file.suffix == ".py").read_text().splitlines()
            texts = ["\n".join(takewhile(lambda line: line.startswith("#"), lines))]
            if "Copyright" not in texts[0]:
                raise LookupError(f"No licence was found for {package.name}.")
        yield f"{package.name} {package.version}", "\n\n".join(texts)


def _system_library_licences(libraries: Iterable[Path]) -> Iterator[tuple[str, str]]:
    """Yield the name and the licence text of each Debian package that provides one of `libraries`."""
    names = [
        f"*/{path.name}"
        for path in libraries
        if path.parts[1:2] in (("lib",), ("usr",)) and "site-packages" not in path.parts
    ]
    if names and shutil.which("dpkg-query"):
        found = subprocess.run(
            ["dpkg-query", "--search", *names], capture_output=True, text=True, check=False
        )
        for package in sorted({re.split("[:, ]", line)[0] for line in found.stdout.splitlines()}):
            path = Path("/usr/share/doc") / package / "copyright"
            if path.exists():
                yield package, _read(path)
