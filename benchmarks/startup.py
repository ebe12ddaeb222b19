"""The binaries' size, launch and memory, beside a bare pyqtgraph window that is built the same way."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import BenchmarkResult
from engine.version import VERSION
from scripts.bundling import UNUSED_MODULES

_ROOT = Path(__file__).parents[1]
_ROUNDS = 7
_TIMEOUT_SECONDS = 60
_IDLE_SECONDS = 3
_BARE_WINDOW = """
import pyqtgraph
application, window = pyqtgraph.mkQApp(), pyqtgraph.PlotWidget()
window.setWindowTitle("Bare")
window.resize(1366, 768)
window.show()
application.exec()
"""


def run() -> Iterator[BenchmarkResult]:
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
        yield BenchmarkResult(
            "Launch of the folder", ours, bare, "at most 1.5 times as long", ours <= 1.5 * bare
        )
        yield BenchmarkResult("Launch of the single file", single, bare, "none", True)
        sizes = {
            "Memory when idle": (_launch(*programs[0], scratch, _IDLE_SECONDS)[1], 200),
            "The folder": (sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6, 260),
            "The single file": ((dist / "chalktree").stat().st_size / 1e6, 110),
        }
        for case, (size, limit) in sizes.items():
            yield BenchmarkResult(case, size, limit, f"under {limit} MB", size < limit, "MB")


def _launch(program: Path, title: str, home: Path, idle_seconds: float = 0) -> tuple[float, float]:
    """Return the seconds until the program's window shows, and its megabytes `idle_seconds` later."""
    environment = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY") if name in os.environ}
    started = time.perf_counter()
    with subprocess.Popen([program], env=environment | {"HOME": str(home)}) as process:
        try:
            while (
                b"IsViewable" not in subprocess.run(["xwininfo", "-name", title], capture_output=True).stdout
            ):
                if time.perf_counter() - started > _TIMEOUT_SECONDS:
                    raise TimeoutError(f"{program} showed no window.")
                time.sleep(0.01)
            seconds = time.perf_counter() - started
            time.sleep(idle_seconds)
            pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
            return seconds, pages * os.sysconf("SC_PAGE_SIZE") / 1e6
        finally:
            process.terminate()
