"""A column of widgets that scrolls in a low panel, so that none of them is squashed."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from gui.widgets.factories import set_vbox_layout


class ScrollColumn(QScrollArea):
    """Holds the parts from top to bottom, and scrolls only up and down. `grows` takes up the spare room."""

    def __init__(self, *parts: QWidget, grows: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._column = QFrame()
        self._column.setProperty("styleName", "paper")
        set_vbox_layout(self._column, *parts, grows=grows)
        self.setWidget(self._column)

    def minimumSizeHint(self) -> QSize:
        width = self._column.minimumSizeHint().width() + self.verticalScrollBar().sizeHint().width()
        return QSize(width, super().minimumSizeHint().height())
