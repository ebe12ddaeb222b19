"""The Plot tab, which stays empty until it is first shown."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from gui.panels.plot.controller import PlotController
from gui.state.session import Session
from gui.widgets.factories import set_vbox_layout

if TYPE_CHECKING:
    from gui.panels.plot.page import PlotPage


class PlotPanel(QWidget):
    """Owns the controller from launch, and builds the page of widgets when it is first needed."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.controller = PlotController(session, self)
        self.page: PlotPage | None = None
        self.setMinimumWidth(18 * self.fontMetrics().height())
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # it holds the focus until the canvas exists

    def showEvent(self, event: QShowEvent) -> None:
        if self.page is None:
            # While docks are being arranged, even one behind a tab is shown for a moment.
            QTimer.singleShot(0, self, self._build_if_visible)

    def show_sliders(self) -> None:
        self._ensure_page().toolbar.show_sliders()

    def _build_if_visible(self) -> None:
        if self.isVisible():
            self._ensure_page()

    def _ensure_page(self) -> "PlotPage":
        if self.page is None:
            from gui.panels.plot.page import PlotPage  # this imports pyqtgraph, which would slow the launch

            self.page = PlotPage(self.controller)
            set_vbox_layout(self, self.page, grows=self.page).activate()
            self.page.show()
            if self.hasFocus():
                self.page.canvas.setFocus()
            self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return self.page
