"""pyqtgraph's view, without the defaults that do not suit this window."""

import pyqtgraph as pg
from PySide6.QtWidgets import QWidget


class BaseCanvas(pg.GraphicsView):  # type: ignore[misc]
    """A view whose `grid` takes a view box and its axes.

    pyqtgraph's `PlotItem` is not used, because it also builds a menu of forms, which is slow.
    """

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAcceptDrops(False)  # a dropped file is for the window
        scene = self.scene()
        while scene.contextMenu:  # its untranslated Export action, which no menu here offers
            scene.contextMenu.pop().setParent(None)
        self.grid = pg.GraphicsLayout()
        self.grid.setSpacing(0)
        self.setCentralItem(self.grid)
