import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from gui.panels.tree.view import TreeView
from tests.support.tables import write_csv


def on_screen(user):
    return user.tree.viewportTransform().mapRect(user.tree.drawing.bounds)


def is_fitted(user):
    return QRectF(user.tree.rect()).adjusted(-1, -1, 1, 1).contains(on_screen(user))


def test_clicking_a_node_jumps_to_its_working(weather):
    weather.click_node(4)
    assert "Node 4: count the rows" in weather.reads()
    assert "D4, D5, D6, D10, D14" in weather.reads()


def test_small_leaves_list_their_rows(weather):
    assert [line.text for line in weather.tree.drawing.card(2).lines] == ["yes", "4 rows", "D3, D7, D12, D13"]


def test_zoom_pan_and_fit(weather):
    assert is_fitted(weather)
    weather.click("Zoom in")
    assert not is_fitted(weather)
    before = on_screen(weather).topLeft()
    weather.drag(weather.tree.viewport(), QPoint(20, 60), QPoint(100, 90))
    assert (on_screen(weather).topLeft() - before).toPoint() == QPoint(80, 30)
    weather.click("Fit to the window")
    assert is_fitted(weather)


def test_a_node_collapses_and_opens(weather):
    for nodes in (6, 8):
        weather.click_at(
            weather.tree.viewport(), weather.tree.position_of(weather.tree.drawing.toggle_box(1).center())
        )
        assert len(weather.nodes()) == nodes


@pytest.mark.slow
def test_a_tree_of_thousands_of_nodes_opens_on_its_top_levels(user, tmp_path):
    noise = np.random.default_rng(0).random((5000, 3))
    user.open(
        write_csv(
            tmp_path / "noise.csv", [["a", "b", "c"], *([a, b, "xy"[c < 0.5]] for a, b, c in noise.tolist())]
        )
    )
    user.pick("Test on", "Training rows")
    user.pick("Preset", "Textbook")
    assert len(user.tree.drawing.diagram.parent) > 2000
    shown = len(user.nodes())
    assert shown < 30
    assert is_fitted(user)
    user.click("More levels")
    assert len(user.nodes()) > shown
    for _ in range(8):
        user.click("More levels")
    assert user.tree.zoom > 0.3  # rather than all of it, too small to read


@pytest.mark.slow
def test_no_two_nodes_overlap(user):
    user.click("Votes in Congress")
    user.click("More levels")
    boxes = list(user.tree.drawing.boxes.values())
    assert not [(a, b) for place, a in enumerate(boxes) for b in boxes[:place] if a.intersects(b)]


def test_the_wheel_zooms_around_the_pointer(weather):
    leaf = weather.tree.drawing.boxes[7].center()
    before = weather.tree.position_of(leaf)
    zoom = weather.tree.zoom
    weather.turn_wheel(weather.tree.viewport(), before, 4)
    assert weather.tree.zoom > 1.5 * zoom
    assert (weather.tree.position_of(leaf) - before).manhattanLength() <= 1


def test_the_middle_button_pans_and_a_drag_from_a_node_is_no_click(weather):
    viewport = weather.tree.viewport()
    node = weather.tree.drawing.boxes[3].center()
    start = weather.tree.position_of(node).toPoint()
    for button, distance in ((Qt.MouseButton.MiddleButton, 30), (Qt.MouseButton.LeftButton, 60)):
        here = weather.tree.position_of(node).toPoint()
        QTest.mousePress(viewport, button, pos=here)
        QTest.mouseMove(viewport, here + QPoint(30, 0))
        QTest.mouseRelease(viewport, button, pos=here + QPoint(30, 0))
        assert weather.tree.position_of(node).toPoint() == start + QPoint(distance, 0)
    assert weather.tree.current is None


def test_a_node_has_a_tooltip_unless_the_view_must_keep_the_counts_secret(weather, qtbot):
    quiet = TreeView(has_tooltips=False)
    qtbot.addWidget(quiet)
    quiet.show()
    quiet.show_tree(weather.tree.drawing)
    for view, text in ((quiet, ""), (weather.tree, "<qt>Node 1<br>no: 5<br>yes: 9</qt>")):
        position = view.position_of(view.drawing.boxes[0].center()).toPoint()
        event = QHelpEvent(QEvent.Type.ToolTip, position, view.mapToGlobal(position))
        QApplication.sendEvent(view.viewport(), event)
        assert QToolTip.text() == text


def test_a_file_dropped_on_the_tree_is_left_to_the_window(weather):
    assert not weather.tree.acceptDrops()
    assert not weather.tree.viewport().acceptDrops()
