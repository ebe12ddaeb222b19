import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

import gui.panels.working.panel
from gui.plotting.chart_view import ChartView
from tests.support.tables import write_csv


def test_buttons_and_keys_step_through_the_working(weather):
    for go, title in [
        (lambda: weather.click("Last step"), "The finished tree"),
        (lambda: weather.press("Home"), "Node 1: count the rows"),
        (lambda: weather.press("Right"), "Node 1: try “outlook”"),
        (lambda: weather.click("Next step"), "Node 1: try “temperature”"),
        (lambda: weather.press("Left"), "Node 1: try “outlook”"),
        (lambda: weather.click("Previous step"), "Node 1: count the rows"),
        (lambda: weather.press("End"), "The finished tree"),
        (lambda: weather.click("First step"), "Node 1: count the rows"),
    ]:
        go()
        assert title in weather.reads()


@pytest.mark.slow
def test_play_runs_to_the_end_and_stops(start, monkeypatch):
    monkeypatch.setattr(gui.panels.working.panel, "PLAY_INTERVAL_MS", 1)
    user = start()
    user.click("Play tennis?")
    user.press("Space")
    user.wait(until=lambda: "The finished tree" in user.reads())
    assert user.window.workspace.working.actions_by_key[Qt.Key.Key_Space].text() == "Play"


def test_stepping_grows_the_tree_and_marks_the_rows(weather):
    for _ in range(6):
        weather.click("Next step")
    assert "Node 2: count the rows" in weather.reads()
    diagram = weather.tree.drawing.diagram
    assert [diagram.split_text(node) for node in range(len(diagram.parent))] == ["outlook", "?", "?", "?"]
    assert weather.tree.current == 1
    model = weather.data.model()
    tinted = [row + 1 for row in range(14) if model.index(row, 1).data(Qt.ItemDataRole.BackgroundRole)]
    assert tinted == [1, 2, 8, 9, 11]  # the sunny days


def test_a_number_column_shows_every_threshold_and_a_curve(iris):
    for _ in range(3):
        iris.click("Next step")
    assert "★ 2.45 | 50:0:0 | 0:50:50 | 0.667 | 0.918" in iris.reads().replace(" : ", ":").replace(
        "\u200b", ""
    )
    assert iris.find(ChartView, "Gain at each threshold of “petal_length”").height() > 50


def test_decimals_are_a_setting_that_is_remembered(start):
    first = start()
    first.click("Play tennis?")
    first.enter("Decimals", 5)
    assert "= 0.94029" in first.reads()
    first.window.close_now()
    second = start()
    second.click("Play tennis?")
    assert "= 0.94029" in second.reads()


def test_a_step_is_copied_as_text_or_latex(weather):
    weather.choose("Copy the step as text", under="Copy the step")
    assert "−5/14·log₂(5/14) − 9/14·log₂(9/14) = 0.940" in QGuiApplication.clipboard().text()
    weather.choose("Copy the step as LaTeX", under="Copy the step")
    assert r"\frac{9}{14}" in QGuiApplication.clipboard().text()


def test_text_that_looks_like_markup_stays_text(user, tmp_path):
    rows = [["<b>age", "pay"], ["<i>old", "<=50K"], ["young", "a&b"], ["young", "a&b"]]
    user.open(write_csv(tmp_path / "markup.csv", rows))
    assert user.nodes() == ["<b>age", "<=50K", "a&b"]
    user.click("Next step")
    assert "Node 1: try “<b>age”" in user.reads()


@pytest.mark.slow
def test_the_keys_still_step_after_settings_and_the_layout_were_changed(weather):
    weather.enter("Decimals", 2)
    weather.press("Right")
    weather.pick("Test on", "5 folds")
    weather.press("Right")
    weather.choose("Tree and plot side by side")
    weather.press("Right")
    assert "4 of 22" in weather.reads()
