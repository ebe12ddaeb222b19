"""The Help menu's walk-throughs as pages. `test_walkthroughs.py` follows their steps."""

import re

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextCursor, QTextDocument
from PySide6.QtWidgets import QApplication, QLabel, QTabBar, QTextBrowser

from engine.messages import CHINESE, LANGUAGES, _
from gui.shell.guide import GUIDE_FOLDER, WALKTHROUGHS
from gui.theme.colours import DARK

PICTURE = "\ufffc"  # stands for one in a document's text


def page_of(user):
    return user.find(QTextBrowser, _("Walk-through"))


def inside(page, text):
    """A cursor just after the first character of the text."""
    cursor = QTextCursor(page.document())
    cursor.setPosition(page.document().toRawText().index(text) + 1)
    return cursor


def click_on(user, text):
    page = page_of(user)
    page.setTextCursor(inside(page, text))
    page.ensureCursorVisible()
    user.click_at(page.viewport(), page.cursorRect().center() - QPoint(3, 0))


def first_picture(page):
    name = inside(page, PICTURE).charFormat().toImageFormat().name()
    return page.document().resource(QTextDocument.ResourceType.ImageResource, name)


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_opens_from_the_help_menu_and_links_to_the_others(user, language):
    user.switch_to(language)
    titles = [title.text() for title in WALKTHROUGHS.values()]
    for title in titles:
        for other in set(titles) - {title}:
            user.choose(title)
            text = page_of(user).toPlainText()
            assert text.startswith(title)
            assert "*" not in text
            assert 2 <= text.count(PICTURE) <= 4
            click_on(user, other)
            assert page_of(user).toPlainText().startswith(other)


def test_pages_name_only_files_of_their_own_language_and_all_are_used():
    named = set()
    for page in GUIDE_FOLDER.glob("*.md"):
        files = re.findall(r"\]\((.*?)\)", page.read_text("utf-8"))
        assert {".zh." in file for file in files} == {".zh." in page.name}
        named.update(files)
    assert named == {file.name for file in GUIDE_FOLDER.iterdir()}
    assert sum(file.stat().st_size for file in GUIDE_FOLDER.iterdir()) < 1_000_000


def test_it_stands_beside_the_panels_and_leaves_them_the_keys(weather):
    weather.choose("Check homework")
    page = page_of(weather)
    workspace = weather.window.workspace
    assert weather.window.width() == 1366
    assert workspace.mapToGlobal(workspace.rect().topRight()).x() < page.mapToGlobal(QPoint()).x()
    for bar in workspace.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
        assert not bar.isVisible() or bar.sizeHint().width() <= bar.width()
    click_on(weather, "You have grown")
    weather.press("Right")
    assert "Node 1: try “outlook”" in weather.reads()


def test_closing_it_gives_its_width_to_the_tree(user):
    user.choose("Check homework")
    user.click("Play tennis?")
    width = user.tree.width()
    dock = page_of(user).parent().parent()
    dock.close()
    user.refocus()
    assert user.tree.width() == pytest.approx(width + dock.width(), abs=10)


def test_it_floats_over_a_narrow_window(weather):
    weather.window.resize(1024, 600)
    weather.choose("Check homework")
    assert page_of(weather).window() is not weather.window
    assert weather.window.width() == 1024


def test_a_picture_fits_the_width_and_a_click_enlarges_it(user):
    user.choose("Teach and mark")
    page = page_of(user)
    narrow = first_picture(page).width()
    assert 0.8 * page.width() < narrow < page.viewport().width()
    user.window.resizeDocks([page.parent().parent()], [600], Qt.Orientation.Horizontal)
    user.wait()
    assert narrow + 200 < first_picture(page).width() < page.viewport().width()
    click_on(user, PICTURE)
    dialog = QApplication.activeModalWidget()
    assert dialog.findChild(QLabel).pixmap().width() > 700
    dialog.close()


def test_it_follows_the_colours_and_the_language(user):
    user.choose("Teach and mark")
    user.choose("Dark")
    link = inside(page_of(user), "Check homework").charFormat()
    assert link.foreground().color() == DARK.colour("accent")
    user.switch_to(CHINESE)
    assert page_of(user).toPlainText().startswith("讲课与批改")


@pytest.mark.parametrize("width", [1366, 1024])
def test_it_is_hidden_in_presentation_mode_and_comes_back(weather, width):
    weather.window.resize(width, 700)
    weather.choose("Teach and mark")
    page = page_of(weather)
    weather.choose("Presentation mode")
    assert not page.isVisible()
    weather.choose("Presentation mode")
    assert page.isVisible()
    page.parent().parent().close()
    weather.choose("Presentation mode")
    weather.choose("Presentation mode")
    assert not page.isVisible()


def test_the_panels_beside_it_have_their_widths_back_after_a_presentation(weather):
    weather.choose("Teach and mark")
    docks = weather.window.workspace.docks
    widths = [dock.width() for dock in (docks.models, docks.tree, docks.working)]
    weather.choose("Presentation mode")
    weather.choose("Presentation mode")
    weather.window.resize(1366, 768)  # as a window manager does, a moment later
    weather.wait()
    weather.wait()
    assert [dock.width() for dock in (docks.models, docks.tree, docks.working)] == widths
