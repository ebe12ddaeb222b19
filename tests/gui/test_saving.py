import subprocess
import sys
import time
from functools import partial

import pandas as pd
import pytest
from PySide6.QtWidgets import QAbstractButton

import engine
from tests.support.tables import ROOT, TYPED
from tests.support.user import CTRL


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
        "engine.methods.trees.model.grown_and_pruned",
        lambda *_: pytest.fail("the saved models were trained again"),
    )
    second = start()
    second.click("lesson.chalktree")
    second.click("Remove the model")
    assert (second.nodes(), second.cells("play")) == nodes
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


@pytest.mark.parametrize(
    ("name", "read"), [("out.xlsx", partial(pd.read_excel, engine="openpyxl")), ("out.csv", pd.read_csv)]
)
def test_the_table_is_saved_by_itself(user, tmp_path, name, read):
    user.open(TYPED / "11-percent-and-thousands.csv")
    user.choose("Save the table as…")
    user.name_file(tmp_path / name)
    pd.testing.assert_frame_equal(read(tmp_path / name), pd.read_csv(TYPED / "00-plain.csv"))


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
from gui.application import start_qt
from gui.window import MainWindow
from tests.support.user import User

application = start_qt("offscreen")
user = User(MainWindow(Path(sys.argv[1])))
user.window.show()
user.refocus()
user.click("Play tennis?")
user.edit(1, "day", "Monday")
application.exec()
"""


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
