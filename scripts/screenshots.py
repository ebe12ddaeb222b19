"""Takes the manual's pictures in the real window. On Linux, run it under xvfb-run."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtGui import QImage

from engine.messages import CHINESE, ENGLISH
from engine.preparation.bands import Bands
from engine.preparation.editing import add_step
from engine.preparation.formula_steps import FormulaColumn, RowFilter
from gui.shell.application import start_qt
from gui.shell.examples import EXAMPLES
from gui.shell.main_window import MainWindow
from gui.shell.self_test import wait_until_idle
from gui.state.preferences import Preferences

_FOLDER = Path(__file__).parents[1] / "docs" / "pictures"


def show_first_gain(window: MainWindow) -> None:
    window.session.selection.go_to_step(1)
    wait_until_idle(window)
    window.session.selection.stop_following()


def show_large_plot(window: MainWindow) -> None:
    window.workspace.enlarge_plot()
    window.session.selection.go_to_step(2)


def show_all_methods(window: MainWindow) -> None:
    window.workspace.lay_out(data_as_tab=True)
    window.session.train_all()


def show_first_pruning(window: MainWindow) -> None:
    working = window.session.selection.working
    assert working is not None
    window.workspace.lay_out(data_as_tab=True)
    window.workspace.docks.tree.raise_()
    window.session.selection.go_to_step(len(working) - 6)


def show_practice(window: MainWindow) -> None:
    window.classroom.start_practice()


def show_steps(window: MainWindow) -> None:
    table = add_step(
        window.session.document.table, FormulaColumn("shape", "ROUND([petal_length]/[petal_width],1)")
    )
    table = add_step(table, Bands.with_default_names(table, "sepal_length", [5.5, 6.5]))
    window.session.document.edit_table("", add_step(table, RowFilter("[sepal_width]<3.5")))
    window.workspace.lay_out(data_as_tab=True)


def take_screenshot(
    name: str,
    example_name: str,
    arrange: Callable[[MainWindow], None],
    language: str = ENGLISH,
    theme: str = "light",
) -> None:
    """Open an example in a new window, call `arrange` on the window, and save it as `name`.png."""
    with TemporaryDirectory() as folder:
        preferences = Preferences(Path(folder))
        preferences.set_language(language)
        preferences.set_theme(theme)
        window = MainWindow(Path(folder))
        window.show()
        window.opener.open_example(next(example for example in EXAMPLES if example.name == example_name))
        wait_until_idle(window)
        arrange(window)
        wait_until_idle(window, rest=1)
        image = window.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
        image.save(str(_FOLDER / f"{name}.png"))
        window.close_now()


def main() -> None:
    start_qt()
    take_screenshot("window", "tennis", show_first_gain)
    take_screenshot("plot", "qda", show_large_plot)
    take_screenshot("scores", "iris", show_all_methods)
    take_screenshot("steps", "iris", show_steps)
    take_screenshot("practice", "tennis", show_practice)
    take_screenshot("pruning", "post-pruning", show_first_pruning, CHINESE, "dark")


if __name__ == "__main__":
    main()
