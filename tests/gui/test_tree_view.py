import numpy as np
from PySide6.QtCore import QPoint, QRectF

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


def test_a_tree_of_thousands_of_nodes_opens_on_its_top_levels(user, tmp_path):
    noise = np.random.default_rng(0).random((5000, 3))
    user.open(
        write_csv(
            tmp_path / "noise.csv", [["a", "b", "c"], *([a, b, "xy"[c < 0.5]] for a, b, c in noise.tolist())]
        )
    )
    user.pick("Test on", "Training rows")
    user.pick("Pruning", "None")
    assert len(user.tree.drawing.diagram.parent) > 2000
    shown = len(user.nodes())
    assert shown < 30
    assert is_fitted(user)
    user.click("More levels")
    assert len(user.nodes()) > shown
    for _ in range(8):
        user.click("More levels")
    assert user.tree.zoom > 0.3  # rather than all of it, too small to read


def test_no_two_nodes_overlap(user):
    user.click("Votes in Congress")
    user.click("More levels")
    boxes = list(user.tree.drawing.boxes.values())
    assert not [(a, b) for place, a in enumerate(boxes) for b in boxes[:place] if a.intersects(b)]
