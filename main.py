"""Chalktree's entry point: the window, or a command."""

import gc
import io
import os
import sys
from pathlib import Path

# Each way in imports only what it needs, so that it starts quickly, and most commands run without a screen.


def main() -> int:
    arguments = sys.argv[1:]
    if _asks_for_window(arguments):
        gc.disable()  # loading makes no garbage, and the window collects its own
        from gui.shell.application import run_window

        return run_window(Path(arguments[0]) if arguments else None)
    return _run_command(arguments)


def _run_command(arguments: list[str]) -> int:
    from engine.cli.run import EXIT_BAD_INPUT, run_command
    from engine.files import is_disk_full
    from engine.messages import _
    from gui.shell.renderer import QtRenderer

    _find_a_console()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return run_command(arguments, QtRenderer(start_qt=_start_qt), _self_test)
    except BrokenPipeError:  # as after "| head"
        _discard_output()
        return 0
    except OSError as error:
        if not is_disk_full(error):
            raise
        _discard_output()
        print(_("The output could not be written because the disk is full."), file=sys.stderr)
        return EXIT_BAD_INPUT


def _discard_output() -> None:
    """Python would fail again on its way out, when it flushes what is left."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _asks_for_window(arguments: list[str]) -> bool:
    """No argument, or one that looks like a file rather than a mistyped command."""
    if len(arguments) != 1:
        return not arguments
    (only,) = arguments
    if only.startswith("-") or "." in only:
        return not only.startswith("-")
    from engine.cli.arguments import COMMANDS

    return only not in COMMANDS and Path(only).exists()


def _find_a_console() -> None:
    """On Windows a program with no console window of its own writes to that of the shell that started it."""
    if sys.platform == "win32" and (sys.stdout is None or sys.stderr is None):
        import ctypes

        has_one = ctypes.windll.kernel32.AttachConsole(-1)
        console = Path("CONOUT$" if has_one else os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
        sys.stdout, sys.stderr = sys.stdout or console, sys.stderr or console


def _start_qt() -> None:
    from gui.shell.application import start_qt_headless

    start_qt_headless()


def _self_test(screenshot: str | None) -> int:
    from gui.shell.self_test import run_self_test

    return run_self_test(screenshot)


if __name__ == "__main__":
    sys.exit(main())
