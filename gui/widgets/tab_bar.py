"""A tab bar for use inside a panel."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar, QToolButton

from gui.theme.appearance import set_icon


class CompactTabBar(QTabBar):
    """Narrow tabs that switch between the parts of one panel. Those that do not fit are scrolled to."""

    def __init__(self, name: str) -> None:
        super().__init__(expanding=False, usesScrollButtons=True, elideMode=Qt.TextElideMode.ElideNone)
        self.setProperty("styleName", "chapters")
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for button in self.findChildren(QToolButton):  # the style sheet would shrink Qt's arrows to dots
            set_icon(button, "previous" if button.arrowType() is Qt.ArrowType.LeftArrow else "next")
            button.setArrowType(Qt.ArrowType.NoArrow)

    def set_titles(self, titles: list[str]) -> None:
        """Replace the tabs without emitting signals. The current tab stays current if its title remains."""
        if titles != list(map(self.tabText, range(self.count()))):
            current = self.tabText(self.currentIndex())
            was_blocked = self.blockSignals(True)
            while self.count():
                self.removeTab(0)
            for title in titles:
                self.addTab(title)
            self.setCurrentIndex(titles.index(current) if current in titles else 0)
            self.blockSignals(was_blocked)
