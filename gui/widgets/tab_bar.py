from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar


class CompactTabBar(QTabBar):
    """For the parts of one panel."""

    def __init__(self, name: str) -> None:
        super().__init__(expanding=False, usesScrollButtons=False, elideMode=Qt.TextElideMode.ElideRight)
        self.setProperty("look", "chapters")
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def set_titles(self, titles: list[str]) -> None:
        """The current one stays so, if it is still there."""
        if titles != list(map(self.tabText, range(self.count()))):
            current, was_blocked = self.tabText(self.currentIndex()), self.blockSignals(True)
            while self.count():
                self.removeTab(0)
            for title in titles:
                self.addTab(title)
            self.setCurrentIndex(titles.index(current) if current in titles else 0)
            self.blockSignals(was_blocked)
