import re

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QTabBar, QWidget

from gui.shell import language
from tests.support.tables import EXAMPLES

# Names and symbols that Chinese textbooks leave as they are.
KEPT = re.compile(
    r"Chalktree|Excel|CART|Gini|Gain|Kappa|LaTeX|Weka|Language|English|Ctrl|Shift|Alt|Esc|\.csv|weather"
)


def words_on(window):
    texts = [window.reads(), *(action.text() for action in window.window.findChildren(QAction))]
    for widget in filter(QWidget.isVisible, window.window.findChildren(QWidget)):
        texts += [widget.accessibleName(), re.sub("<.*?>", "", widget.toolTip())]
        texts += [widget.text()] if isinstance(widget, QAbstractButton) else []
        texts += map(widget.tabText, range(widget.count())) if isinstance(widget, QTabBar) else []
    return set(re.findall("[A-Za-z]{4,}", KEPT.sub("", " ".join(texts))))


def test_switching_keeps_the_work_and_its_history(weather):
    weather.edit(1, "play", "yes")
    weather.switch_to("zh_CN")
    assert "信息熵" in weather.reads()
    assert (weather.cells("play")[0], weather.window.session.document.is_modified) == ("yes", True)
    weather.window.session.document.undo_stack.undo()
    weather.wait()
    assert (weather.cells("play")[0], weather.window.session.document.is_modified) == ("no", False)


def test_the_choice_is_remembered(start):
    start().switch_to("zh_CN")
    assert "分类器" in start().reads()


def test_no_english_is_left_in_a_chinese_window(user):
    user.switch_to("zh_CN")
    user.drop(EXAMPLES / "weather.zh.csv")
    seen = set()
    for dock in user.window.workspace.docks:
        user.show_tab(dock.windowTitle())
        user.press("Right")
        seen |= words_on(user)
    assert seen <= {"Bagging", "Rocchio", "Home", "Right", "Left", "SplitInfo"}


def test_without_a_chinese_font_the_window_says_what_to_install(user, monkeypatch):
    monkeypatch.setattr(language, "has_chinese_font", lambda: False)
    user.click("Play tennis?")
    assert "no font" not in user.reads()
    user.choose("Loans (贷款申请)")
    assert "Install Noto Sans CJK" in user.reads()
