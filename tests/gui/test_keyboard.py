import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QFontInfo
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QScrollBar,
    QTabBar,
    QWidget,
)

from gui.panels.working.formula_view import FormulaView
from tests.support.user import CTRL

CONTROLS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QTabBar,
)


def controls_in(panel):
    for widget in panel.findChildren(QWidget):
        is_a_part = isinstance(widget, QHeaderView | QScrollBar) or isinstance(widget.parent(), CONTROLS)
        if isinstance(widget, CONTROLS) and widget.isVisible() and widget.isEnabled() and not is_a_part:
            yield widget


@pytest.mark.slow
@pytest.mark.parametrize("method", ["CART", "Random forest", "SVM"])
def test_every_control_has_a_name_and_is_reached_by_tab(iris, method):
    iris.choose(method, under="Add model")
    for number, dock in enumerate(iris.window.workspace.docks, 1):
        iris.press(str(number % 10), CTRL)
        assert dock.widget().isVisible()
        for bar in [None, *dock.findChildren(QTabBar)]:
            for place in range(bar.count() if bar and bar.isVisible() and bar.tabText(0) != "Compare" else 1):
                if place:
                    iris.click_at(bar, bar.tabRect(place).center())
                for control in controls_in(dock.widget()):
                    assert control.accessibleName() or control.property("text"), (dock.objectName(), control)
                    is_only_read = (
                        isinstance(control, QAbstractItemView) and not control.verticalScrollBar().maximum()
                    )
                    assert control.focusPolicy() & Qt.FocusPolicy.TabFocus or is_only_read, control


def test_the_tree_is_walked_by_keys(weather):
    weather.press("2", CTRL)
    for key, modifiers, node in (("Down", (), 1), ("Down", (), 2), ("Right", (CTRL,), 3), ("Up", (), 1)):
        weather.press(key, *modifiers)
        assert f"Node {node}:" in weather.reads()
    weather.press("Return")
    assert weather.nodes() == ["outlook"]


def test_the_plot_is_zoomed_and_panned_by_keys(flowers):
    flowers.press("3", CTRL)
    (left, right), _up = whole = flowers.plot.view_transform().view_range
    flowers.press("Plus")
    flowers.press("Right", CTRL)
    (new_left, new_right), _up = flowers.plot.view_transform().view_range
    assert new_right - new_left == pytest.approx(0.8 * (right - left), rel=0.02)
    assert new_left + new_right > left + right
    flowers.press("0")
    assert flowers.plot.view_transform().view_range == whole


def test_presentation_mode_has_large_type_and_steps_by_a_remote_control(weather):
    def type_size():
        return QFontInfo(
            next(filter(QWidget.isVisible, weather.window.findChildren(FormulaView))).font()
        ).pixelSize()

    usual, font, panels = type_size(), QApplication.font(), weather.window.workspace
    weather.choose("Presentation mode")
    assert type_size() >= 1.25 * usual
    assert weather.window.isFullScreen()
    assert not panels.models.isVisible()
    weather.window.resize(1366, 768)  # the screenless platform's full screen is narrower than any projector
    weather.wait()
    weather.press("PageDown")
    assert "try “outlook”" in weather.reads()
    weather.press("Escape")
    assert (type_size(), QApplication.font(), panels.models.isVisible()) == (usual, font, True)
    tab_bars = [bar for bar in panels.children() if isinstance(bar, QTabBar)]
    assert sum(not bar.visibleRegion().isEmpty() for bar in tab_bars) == 1


@pytest.mark.slow
def test_a_presentation_names_each_model_with_its_score(user):
    user.click("Pruned or not?")
    user.choose("Presentation mode")
    captions = []
    for _model in range(3):
        captions.append(user.reads(user.window.presentation.bar))
        user.press("Tab", CTRL)
    user.press("Escape")
    # Zhou's worked example gets 3, 5 and 5 of its 7 validation melons right.
    for caption, way, score in zip(
        captions, ("None", "Pre-pruning", "Reduced error"), ("42.9%", "71.4%", "71.4%"), strict=True
    ):
        assert f"Pruning: {way}" in caption
        assert "Accuracy (Rows marked" in caption
        assert f"): {score}" in caption


def test_ctrl_q_quits(user):
    user.press("Q", CTRL)
    assert not user.window.isVisible()


def test_no_shortcut_is_one_that_macos_keeps(start, monkeypatch):
    monkeypatch.setattr("gui.widgets.keys._IS_MACOS", True)
    user = start()
    user.click("Play tennis?")
    shortcuts = {key.toString() for action in user.window.findChildren(QAction) for key in action.shortcuts()}
    assert not shortcuts & {"Ctrl+Tab", "Ctrl+H", "Ctrl+M", "Ctrl+Space", "F11"}
    user.press("F", CTRL | Qt.KeyboardModifier.MetaModifier)
    assert user.window.isFullScreen()
