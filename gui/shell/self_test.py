"""`chalktree self-test`: the main job, done in the real window and checked against the textbook."""

import sys
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget
from python_calamine import CalamineWorkbook

import resources
from engine.data.column import ColumnKind
from engine.errors import DataError
from engine.files import OutputFile
from engine.io.reader import read_table
from engine.messages import CHINESE, ENGLISH, _, current_language, set_language
from engine.models.registry import METHODS
from gui.panels.working.formula_view import FormulaView
from gui.shell.application import has_screen, start_qt
from gui.shell.examples import EXAMPLES, find_example
from gui.shell.main_window import MainWindow
from gui.state.preferences import Preferences
from gui.theme.appearance import encode_png

W = TypeVar("W", bound=QWidget)
SelfTestResult = tuple[str, bool]  # what was checked, and whether it held
_PATIENCE = 120  # seconds for any one action
_GAIN_OF_OUTLOOK = 0.247  # Quinlan (1986)
_SUM_IN_A_SAMPLE = 21.5


def run_self_test(screenshot: str | None) -> int:
    start_qt(None if has_screen() else "offscreen")
    errors: list[BaseException] = []
    usual_hook, sys.excepthook = sys.excepthook, lambda _kind, error, _trace: errors.append(error)
    with TemporaryDirectory() as folder:
        Preferences(Path(folder)).set_language(spoken := current_language())
        windows = [MainWindow(Path(folder))]
        windows[0].replaced.connect(windows.append)
        windows[0].show()
        try:
            findings = [
                *_main_job(windows[0], Path(folder), screenshot),
                *_every_format(),
                *_every_method(),
                *_other_language(windows, Path(folder)),
            ]
        except DataError:
            raise
        except Exception as error:
            findings = []
            errors.append(error)
        finally:
            windows[-1].close_now()
            set_language(spoken)
            sys.excepthook = usual_hook
    findings += [(_("Unexpected error: {error}", error=repr(error)), False) for error in errors]
    for what, held in findings:
        print(_("Passed: {check}", check=what) if held else _("FAILED: {check}", check=what))
    has_passed = all(held for _what, held in findings)
    print(_("The self-test passed.") if has_passed else _("The self-test failed."))
    return 0 if has_passed else 1


def wait_until_idle(window: MainWindow, rest: float = 0) -> None:
    """Until its jobs are done and shown, and for at least `rest` seconds."""
    started = time.monotonic()
    QApplication.processEvents()
    while time.monotonic() - started < (_PATIENCE if window.session.jobs.handles else rest):
        time.sleep(0.005)
        QApplication.processEvents()
    QApplication.processEvents()


def _do(window: MainWindow, action: Callable[[], object]) -> None:
    action()
    wait_until_idle(window)


def _main_job(window: MainWindow, folder: Path, screenshot: str | None) -> Iterator[SelfTestResult]:
    workspace, selection = window.workspace, window.session.selection
    do = partial(_do, window)
    do(_named(window, QAbstractButton, EXAMPLES[0].title.text()).click)
    tree, outlook = workspace.tree.view.drawing, window.session.document.table.names[1]
    yield (
        _("One click on an example shows its tree."),
        tree is not None and tree.diagram.split_text(0) == outlook and len(tree.boxes) == 8,
    )
    yield _("The model is tested."), selection.result.is_ready

    do(_named(workspace.working, QAbstractButton, _("Next step")).click)
    formulas = [view.accessibleName() for view in workspace.working.findChildren(FormulaView)]
    yield (
        _("The working gives the textbook’s gain."),
        any(
            text.startswith(f"Gain({outlook})") and text.endswith(str(_GAIN_OF_OUTLOOK)) for text in formulas
        ),
    )
    do(lambda: selection.go_to_node(0))
    do(lambda: selection.go_to_step(1, selection.follow_mode))
    if screenshot:
        OutputFile(Path(screenshot), ()).write_bytes(encode_png(window.grab().toImage()))

    do(workspace.docks.plot.raise_)
    yield (
        _("The plot shows every row."),
        (scene := workspace.plot.controller.scene) is not None and len(scene.cloud) == 14,
    )

    report = folder / "report.xlsx"
    do(lambda: window.exporter.write_report(report))
    yield _("The report holds the same gain, and a picture of the tree."), _is_right(report)

    project = folder / "work.chalktree"
    do(lambda: window.saver.save_to(project))
    do(lambda: window.opener.open_file(project))
    yield _("A saved project opens with its model."), len(window.session.document.saved_models) == 1

    sheet = folder / "exercise.pdf"
    do(lambda: window.classroom.write_handout(sheet))
    yield _("The working is printed as a PDF."), sheet.exists() and sheet.read_bytes().startswith(b"%PDF")


def _every_format() -> Iterator[SelfTestResult]:
    for path in sorted((resources.FOLDER / "samples").iterdir()):
        table = read_table(path)
        sums = [column.values.sum() for column in table.columns if column.kind is ColumnKind.NUMBER]
        yield (
            _("“{file}” is read.", file=path.name),
            sums == [_SUM_IN_A_SAMPLE]
            and table.target is not None
            and table.target.categories == ("是", "否"),
        )


def _every_method() -> Iterator[SelfTestResult]:
    for method in METHODS.values():
        project = find_example(method.name).build_project()
        model = project.fit(project.specs[0])
        answers = model.predict(project.table)
        varies = len(set(answers.tolist())) > 1 or method.name == "majority"
        yield (
            _("{method} trains, predicts and explains.", method=method.title),
            varies and bool(model.explain(0).text()),
        )


def _other_language(windows: list[MainWindow], folder: Path) -> Iterator[SelfTestResult]:
    spoken, what = current_language(), _("The other language is spoken, in the window and in the report.")
    other, title = (ENGLISH, "Working") if spoken == CHINESE else (CHINESE, "计算过程")
    windows[0].session.preferences.set_language(other)
    QApplication.processEvents()
    window, report = windows[-1], folder / "other.xlsx"
    wait_until_idle(window)
    _do(window, lambda: window.exporter.write_report(report))
    yield what, window.workspace.docks.working.windowTitle() == title and _is_right(report)


def _named(parent: QWidget, kind: type[W], name: str) -> W:
    return next(w for w in parent.findChildren(kind) if name in (w.accessibleName(), w.property("text")))


def _is_right(report: Path) -> bool:
    if not report.exists():
        return False
    with zipfile.ZipFile(report) as parts, CalamineWorkbook.from_path(report) as book:
        cells = [cell for row in book.get_sheet_by_name(_("Working")).to_python() for cell in row]
        has_gain = any(isinstance(cell, float) and round(cell, 3) == _GAIN_OF_OUTLOOK for cell in cells)
        return has_gain and any(name.endswith(".png") for name in parts.namelist())
