"""Takes the manual's pictures in the real window. On Linux, run it under xvfb-run."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtGui import QImage

from engine.messages import CHINESE, ENGLISH
from gui.shell.application import start_qt
from gui.shell.examples import EXAMPLES
from gui.shell.main_window import MainWindow
from gui.shell.self_test import wait_until_idle
from gui.state.preferences import Preferences

_FOLDER = Path(__file__).parents[1] / "docs" / "pictures"


def first_gain(window: MainWindow) -> None:
    window.session.selection.go_to_step(1)
    wait_until_idle(window)
    window.session.selection.stop_following()


def large_plot(window: MainWindow) -> None:
    window.workspace.enlarge_plot()
    window.session.selection.go_to_step(2)


def all_methods(window: MainWindow) -> None:
    window.workspace.lay_out(data_as_tab=True)
    window.session.train_all()


def first_cut(window: MainWindow) -> None:
    working = window.session.selection.working
    assert working is not None
    window.workspace.lay_out(data_as_tab=True)
    window.workspace.docks.tree.raise_()
    window.session.selection.go_to_step(len(working) - 6)


def practice(window: MainWindow) -> None:
    window.classroom.start_practice()


def take(
    name: str, example: str, pose: Callable[[MainWindow], None], language: str = ENGLISH, theme: str = "light"
) -> None:
    with TemporaryDirectory() as folder:
        preferences = Preferences(Path(folder))
        preferences.set_language(language)
        preferences.set_theme(theme)
        window = MainWindow(Path(folder))
        window.show()
        window.opener.open_example(next(each for each in EXAMPLES if each.name == example))
        wait_until_idle(window)
        pose(window)
        wait_until_idle(window, rest=1)
        window.grab().toImage().convertToFormat(QImage.Format.Format_RGB888).save(
            str(_FOLDER / f"{name}.png")
        )
        window.close_now()


def main() -> None:
    start_qt()
    take("window", "tennis", first_gain)
    take("plot", "qda", large_plot)
    take("scores", "iris", all_methods)
    take("practice", "tennis", practice)
    take("pruning", "post-pruning", first_cut, CHINESE, "dark")


if __name__ == "__main__":
    main()
