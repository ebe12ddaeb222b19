"""The binaries' size, launch and memory, beside a bare pyqtgraph window that is built the same way."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import Result
from engine.version import VERSION
from scripts.bundling import UNUSED_MODULES

_ROOT = Path(__file__).parents[1]
_ROUNDS, _PATIENCE, _SETTLING = 7, 60, 3
_BARE_WINDOW = """
import pyqtgraph
application, window = pyqtgraph.mkQApp(), pyqtgraph.PlotWidget()
window.setWindowTitle("Bare")
window.resize(1366, 768)
window.show()
application.exec()
"""


def run() -> Iterator[Result]:
    with TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "bare.py").write_text(_BARE_WINDOW)
        unused = [f"--exclude-module={module}" for module in UNUSED_MODULES if module != "pyqtgraph"]
        for arguments in ([str(_ROOT / "pyinstaller.spec")], ["bare.py", *unused]):
            subprocess.run(
                [sys.executable, "-m", "PyInstaller", "--log-level=ERROR", *arguments],
                cwd=scratch,
                check=True,
            )
        dist = scratch / "dist"
        folder = dist / f"chalktree-{VERSION}"
        programs = (
            (folder / "chalktree", "Chalktree"),
            (dist / "bare" / "bare", "Bare"),
            (dist / "chalktree", "Chalktree"),
        )
        launches = [[_launch(*program, scratch)[0] for program in programs] for _ in range(_ROUNDS)]
        ours, bare, single = map(min, zip(*launches, strict=True))
        yield Result("Launch of the folder", ours, bare, "at most 1.5 times as long", ours <= 1.5 * bare)
        yield Result("Launch of the single file", single, bare, "none", True)
        sizes = {
            "Memory when idle": (_launch(*programs[0], scratch, _SETTLING)[1], 200),
            "The folder": (sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6, 260),
            "The single file": ((dist / "chalktree").stat().st_size / 1e6, 110),
        }
        for case, (size, most) in sizes.items():
            yield Result(case, size, most, f"under {most} MB", size < most, "MB")


def _launch(program: Path, title: str, home: Path, rest: float = 0) -> tuple[float, float]:
    """The seconds until its window is on the screen, and its megabytes after a rest."""
    environment = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY") if name in os.environ}
    started = time.perf_counter()
    with subprocess.Popen([program], env=environment | {"HOME": str(home)}) as process:
        try:
            while (
                b"IsViewable" not in subprocess.run(["xwininfo", "-name", title], capture_output=True).stdout
            ):
                if time.perf_counter() - started > _PATIENCE:
                    raise TimeoutError(f"{program} showed no window.")
                time.sleep(0.01)
            seconds = time.perf_counter() - started
            time.sleep(rest)
            pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
            return seconds, pages * os.sysconf("SC_PAGE_SIZE") / 1e6
        finally:
            process.terminate()
