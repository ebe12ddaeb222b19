"""Builds dist/chalktree, one file that needs no Python: pyinstaller pyinstaller.spec"""

import sys
from importlib.metadata import files
from pathlib import Path

from PyInstaller.building.api import EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

# Libraries import these if they find them, and the tests' environment has them.
UNUSED_MODULES = [
    *("hypothesis", "matplotlib", "mypy", "openpyxl", "pandas", "PIL", "pygments", "pytest", "rich"),
    *("scipy", "setuptools", "sklearn", "tkinter", "yaml"),
    *("pyqtgraph", "PySide6.QtNetwork"),
]
# Parts of Qt that Chalktree never loads. The virtual keyboard is also GPL only.
UNUSED_QT_PLUGINS = {"egldeviceintegrations", "generic", "networkinformation", "tls", "translations"}
UNUSED_QT_FILES = ("virtualkeyboard", "qgtk3", "qeglfs", "qlinuxfb", "qminimalegl", "qvkkhr", "qvnc", "qpdf")


# chardet is compiled, so its imports cannot be seen. They include a module whose name changes with each build.
CHARDET_RUNTIME = [file.name.split(".")[0] for file in files("chardet") if "__mypyc" in file.name]


def is_used(entry):
    path = Path(entry[0])
    if "PySide6" not in path.parts:
        return True
    return not UNUSED_QT_PLUGINS & set(path.parts) and not any(n in path.name.lower() for n in UNUSED_QT_FILES)


analysis = Analysis(
    ["main.py"],
    datas=[
        ("resources/examples", "resources/examples"),
        ("resources/icons", "resources/icons"),
        *collect_data_files("chardet"),
    ],
    hiddenimports=[*collect_submodules("chardet"), *CHARDET_RUNTIME],
    excludes=UNUSED_MODULES,
)
EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    list(filter(is_used, analysis.binaries)),
    list(filter(is_used, analysis.datas)),
    name="chalktree",
    upx=False,
    # On Windows the commands need a console, and a double click should not show one.
    hide_console="hide-early" if sys.platform == "win32" else None,
)
