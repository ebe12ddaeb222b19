import subprocess
import sys
import time
import zipfile
from functools import partial

import pandas as pd
import pytest
from PySide6.QtWidgets import QAbstractButton, QApplication, QTreeWidget

import engine
from tests.support.tables import EXAMPLES, ROOT, TYPED, contents, example
from tests.support.user import CTRL


@pytest.mark.slow
def test_a_saved_project_opens_whole_from_the_recent_files(start, tmp_path, monkeypatch):
    first = start()
    first.click("Play tennis?")
    first.edit(1, "play", "yes")
    first.choose("CART", under="Add model")
    first.enter("Depth limit", 2)
    first.pick("Test on", "Training rows")
    assert first.window.windowTitle() == "weather.csv* – Chalktree"
    first.press("S", CTRL)
    first.name_file(tmp_path / "lesson")
    assert first.window.windowTitle() == "lesson.chalktree – Chalktree"
    scores, nodes = first.scores(), (first.nodes(), first.cells("play"))
    assert first.window.close()

    monkeypatch.setattr(
        "engine.models.tree.model.grow_and_prune",
        lambda *_: pytest.fail("the saved models were trained again"),
    )
    second = start()
    second.click("lesson.chalktree")
    assert (second.nodes(), second.cells("play")) == nodes
    second.click("Remove the model")
    second.click("Undo")
    assert second.scores() == scores


def test_closing_asks_about_unsaved_work_even_if_it_is_still_being_typed(weather, tmp_path):
    weather.click_cell(1, "day")
    weather.type("Monday")
    for answer in ("Cancel", "Save"):
        weather.window.close()
        weather.wait()
        assert "Save your changes to “weather.csv”?" in weather.reads()
        weather.answer(answer)
        assert weather.window.isVisible()
    weather.name_file(tmp_path / "kept.chalktree")
    assert not weather.window.isVisible()
    assert engine.load_project(tmp_path / "kept.chalktree").table.row_labels([0]) == ["Monday"]


def test_opening_another_table_asks_too_but_not_after_undoing_or_sorting(weather):
    weather.edit(1, "day", "Monday")
    weather.choose("Iris flowers")
    weather.answer("Cancel")
    weather.click("Undo")
    weather.column_menu("wind", "Sort descending")
    weather.choose("Iris flowers")
    assert weather.headings()[0] == "sepal_length"


def test_a_failed_save_offers_another_name_and_the_work_stays_unsaved(weather, tmp_path):
    (folder := tmp_path / "stick").mkdir()
    weather.press("S", CTRL)
    weather.name_file(folder / "work.chalktree")
    (folder / "work.chalktree").unlink()
    folder.rmdir()
    weather.edit(1, "day", "Monday")
    weather.press("S", CTRL)
    assert "*" in weather.window.windowTitle()
    weather.click("Choose another name…")
    weather.name_file(tmp_path / "work.chalktree")
    assert "*" not in weather.window.windowTitle()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "read"), [("out.xlsx", partial(pd.read_excel, engine="openpyxl")), ("out.csv", pd.read_csv)]
)
def test_the_table_is_saved_by_itself(user, tmp_path, name, read):
    user.open(TYPED / "11-percent-and-thousands.csv")
    user.choose("Save the table as…")
    user.name_file(tmp_path / name)
    pd.testing.assert_frame_equal(read(tmp_path / name), pd.read_csv(TYPED / "00-plain.csv"))


@pytest.mark.slow
def test_the_layout_is_remembered(start):
    first = start()
    first.click("Play tennis?")
    first.choose("Tree and plot side by side")
    first.choose("Working")
    first.window.close()
    second = start()
    second.click("Play tennis?")
    panels = second.window.workspace
    assert not panels.working.isVisible()
    assert not panels.plot.visibleRegion().isEmpty()
    assert not panels.tree.visibleRegion().isEmpty()


EDIT_AND_WAIT = """
import sys
from pathlib import Path
from gui.shell.application import start_qt
from gui.shell.main_window import MainWindow
from tests.support.user import User

application = start_qt("offscreen")
user = User(MainWindow(Path(sys.argv[1])))
user.window.show()
user.refocus()
user.click("Play tennis?")
user.edit(1, "day", "Monday")
application.exec()
"""


@pytest.mark.slow
def test_after_a_real_kill_the_next_start_offers_the_work_back(start, tmp_path):
    with subprocess.Popen([sys.executable, "-c", EDIT_AND_WAIT, tmp_path / "app"], cwd=ROOT) as victim:
        try:
            while not list(tmp_path.glob("app/recovery/*.chalktree")):
                assert victim.poll() is None
                time.sleep(0.05)
            beside = start()
            assert "did not close properly" not in beside.reads()  # it is still running
            beside.window.close()
        finally:
            victim.kill()

    undecided = start()
    undecided.find(QAbstractButton, "Restore it")
    undecided.window.close()
    user = start()
    assert "Your unsaved work on “weather.csv”" in user.reads()
    user.click("Restore it")
    assert (user.cells("day")[0], user.nodes()[0]) == ("Monday", "outlook")
    user.window.close()
    user.answer("Don’t save")
    assert "did not close properly" not in start().reads()


@pytest.mark.slow
def test_a_project_opens_on_the_model_that_was_chosen(start, tmp_path):
    first = start()
    first.click("Play tennis?")
    first.choose("CART", under="Add model")
    first.choose("C4.5", under="Add model")
    first.click_item("Models", "CART")
    nodes = first.nodes()
    first.press("S", CTRL)
    first.name_file(tmp_path / "lesson")
    first.window.close()
    second = start()
    second.open(tmp_path / "lesson.chalktree")
    assert second.find(QTreeWidget, "Models").currentItem().text(0) == "CART"
    assert second.nodes() == nodes


@pytest.mark.slow
def test_a_second_window_cannot_erase_what_the_first_has_saved(start, tmp_path):
    path = tmp_path / "ours.chalktree"
    engine.save_project(engine.train(example("weather"), "id3"), path)
    first, second = start(), start()
    for user, day in ((first, "Monday"), (second, "Tuesday")):
        user.refocus()
        user.drop(path)
        user.edit(1, "day", day)
    for user in (first, first, second):
        user.refocus()
        user.press("S", CTRL)
    assert "*" not in first.window.windowTitle()
    assert "has been saved by another window" in second.reads()
    second.click("Choose another name…")
    second.name_file(tmp_path / "ours (2).chalktree")
    days = [
        engine.load_project(each).table.row_labels([0]) for each in (path, tmp_path / "ours (2).chalktree")
    ]
    assert days == [["Monday"], ["Tuesday"]]


def test_opening_the_open_project_again_shows_what_was_just_saved(user, tmp_path):
    engine.save_project(engine.train(example("weather"), "id3"), path := tmp_path / "p.chalktree")
    user.open(path)
    user.edit(1, "day", "Monday")
    user.open(path)
    user.answer("Save")
    assert user.cells("day")[0] == "Monday"


def test_a_saved_project_holds_nothing_that_was_typed_over_or_deleted(user, tmp_path):
    lines = [
        "name\tPRIVATE\tPRIVATE\tcity\tok",
        "SECRETONE\t1\t7\tRome\tyes",
        "SECRETTWO\t2\t8\tSECRETTOWN\tSECRETCLASS",
    ]
    lines += ["Ann\t3\t9\tsecrettown\tno", "Bo\t4\t9\tRome\tyes", "Cy\t5\t9\tOslo\tno"]
    QApplication.clipboard().setText("\n".join(lines))
    user.choose("New table from the clipboard")
    user.edit(1, "name", "Al")
    user.edit(3, "city", "Oslo")
    user.click_cell(2, "name")
    user.choose("Delete rows")
    for name in ("PRIVATE", "PRIVATE (2)"):
        user.click_cell(1, name)
        user.choose("Delete columns")
    shown = {name: user.cells(name) for name in user.headings()}
    user.press("S", CTRL)
    user.name_file(path := tmp_path / "clean.chalktree")
    with zipfile.ZipFile(path) as package:
        saved = b"".join(map(package.read, package.namelist())).lower()
    assert b"secret" not in saved
    assert b"private" not in saved
    assert contents(engine.load_project(path).table) == shown


@pytest.mark.slow
@pytest.mark.parametrize(
    ("action", "confirmation"),
    [
        ("Export a worksheet…", "Choose a file…"),
        ("Export report…", "Choose a file…"),
        ("Save the table as…", None),
    ],
)
def test_no_dialog_replaces_the_source_of_a_project(user, tmp_path, action, confirmation):
    pd.read_csv(EXAMPLES / "weather.csv").to_excel(source := tmp_path / "source.xlsx", index=False)
    engine.save_project(engine.train(engine.read_table(source), "id3"), tmp_path / "p.chalktree")
    before = source.read_bytes()
    user.open(tmp_path / "p.chalktree")
    user.choose(action)
    if confirmation:
        user.answer(confirmation)
    user.name_file(tmp_path / "source.xlsx", replace=True)
    assert "“source.xlsx” is the file that the table came from" in user.reads()
    assert (source.read_bytes(), list(tmp_path.glob("*-key.xlsx"))) == (before, [])


def test_a_window_whose_saved_work_was_saved_over_asks_before_it_closes(start, tmp_path):
    first, second = start(), start()
    for user, day in ((first, "Monday"), (second, "Tuesday")):
        user.refocus()
        user.drop(EXAMPLES / "weather.csv")
        user.edit(1, "day", day)
        user.press("S", CTRL)
        user.name_file(tmp_path / "same.chalktree", replace=True)
    assert second.window.close()
    assert not first.window.close()
    assert "Save your changes to “same.chalktree”?" in first.reads()


def test_a_report_does_not_replace_the_rows_that_are_being_predicted(weather, tmp_path):
    pd.read_csv(EXAMPLES / "weather.csv").to_excel(new := tmp_path / "new.xlsx", index=False)
    weather.show_tab("Predict")
    weather.show_tab("Many rows")
    weather.click("Choose a file…")
    weather.name_file(new)
    weather.choose("Export report…")
    weather.answer("Choose a file…")
    weather.name_file(new, replace=True)
    assert "“new.xlsx” holds the rows to predict" in weather.reads()
