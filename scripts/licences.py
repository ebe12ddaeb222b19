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

_OWN = resources.FOLDER / "licences"
_UNDER_THE_LGPL = ("pyside6", "shiboken6")
_IS_A_LICENCE = re.compile("licen[cs]e|copying|notice", re.IGNORECASE)


def licences_of(modules: Iterable[str], libraries: Iterable[Path]) -> str:
    """Raises LookupError if a package has none, so that none is shipped without."""
    parts = [
        ("Chalktree", _read(_OWN / "about.txt")),
        ("Qt and Qt for Python: LGPL 3", _read(_OWN / "LGPL-3.txt")),
        ("GPL 3, to which the LGPL refers", _read(_OWN / "GPL-3.txt")),
        (f"Python {sys.version.split()[0]}", _of_python()),
        *_of_packages(modules),
        *_of_system_libraries(libraries),
    ]
    return "\n\n".join(f"{'=' * 79}\n{title}\n{'=' * 79}\n\n{text.strip()}\n" for title, text in parts)


def _read(path: Path) -> str:
    return path.read_text("utf-8", errors="replace")


def _of_python() -> str:
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    return _read(next(path for folder in folders if (path := Path(folder) / "LICENSE.txt").exists()))


def _of_packages(modules: Iterable[str]) -> Iterator[tuple[str, str]]:
    owners = packages_distributions()
    names = {name for module in modules for name in owners.get(module.partition(".")[0], ())}
    for package in map(distribution, sorted({*names, "pyinstaller"} - {"chalktree"}, key=str.lower)):
        if package.name.lower().startswith(_UNDER_THE_LGPL):
            continue
        files = package.files or []
        texts = [
            _read(Path(file.locate()))
            for file in files
            if ".dist-info" in str(file) and _IS_A_LICENCE.search(str(file))
        ]
        if not texts:  # a package of one module may have it at the head of that
            lines = next(file for file in files if file.suffix == ".py").read_text().splitlines()
            texts = ["\n".join(takewhile(lambda line: line.startswith("#"), lines))]
            if "Copyright" not in texts[0]:
                raise LookupError(f"No licence was found for {package.name}.")
        yield f"{package.name} {package.version}", "\n\n".join(texts)


def _of_system_libraries(libraries: Iterable[Path]) -> Iterator[tuple[str, str]]:
    """On Debian and Ubuntu, from which the build takes the libraries that Qt and Python need."""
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
            if (path := Path("/usr/share/doc") / package / "copyright").exists():
                yield package, _read(path)
