"""Builds Chalktree twice: as the single file dist/chalktree, and as a folder in an archive, which starts faster."""

import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

sys.path.insert(0, CONF["specpath"])
from engine.version import VERSION
from scripts import bundling
from scripts.licences import licences_of

work = Path(CONF["workpath"])
analysis = Analysis(
    ["main.py"],
    datas=[*bundling.own_files(), *collect_data_files("chardet")],
    hiddenimports=[*collect_submodules("chardet"), *bundling.CHARDET_RUNTIME],
    excludes=bundling.UNUSED_MODULES,
)
orphans = bundling.orphans(analysis.binaries)
binaries, datas = bundling.needed(analysis.binaries, orphans), bundling.needed(analysis.datas, orphans)
licences = work / "licences.txt"
licences.write_text(
    licences_of([name for name, *_ in analysis.pure], [Path(source) for _, source, _ in binaries]), "utf-8"
)
datas.append(("resources/licences.txt", str(licences), "DATA"))

code, icon = [PYZ(analysis.pure), analysis.scripts], bundling.icon_in(work)
options = {"icon": icon, "version": bundling.windows_version(), "upx": False}
# A single file cannot be an app on macOS, so there it is for the terminal.
EXE(*code, binaries, datas, name="chalktree", console=sys.platform != "win32", **options)

programs = [EXE(*code, name="chalktree", console=sys.platform == "linux", exclude_binaries=True, **options)]
if sys.platform == "win32":
    programs.insert(0, EXE(*code, name="console", console=True, exclude_binaries=True, **options))
folder = COLLECT(*programs, binaries, datas, name=f"chalktree-{VERSION}", upx=False)
if sys.platform == "darwin":
    from PyInstaller.building.osx import BUNDLE

    folder = BUNDLE(folder, name="Chalktree.app", icon=icon, version=VERSION, info_plist=bundling.MAC_DESCRIPTION)
bundling.finish(Path(folder.name), licences)
