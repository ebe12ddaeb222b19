"""The Importance panel: how much each column counts in a model, as a ranked list with a bar chart."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from engine.formatting import format_percent, format_significant
from engine.messages import ItemList, _
from engine.models.mixins import importance_rankings
from engine.working.diagnostics import ColumnImportances
from gui.state.session import Session
from gui.widgets.clipboard import copy_table
from gui.widgets.diagnostic_loader import DiagnosticLoader
from gui.widgets.factories import (
    STRETCH,
    hbox,
    make_action,
    make_label,
    make_tool_button,
    plain_tooltip,
    scaled_font,
    set_vbox_layout,
)
from gui.widgets.tab_bar import CompactTabBar

if TYPE_CHECKING:
    from gui.plotting.bar_canvas import BarCanvas

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_BAR_COLUMN = 2
_MAX_NAME_WIDTH = 18  # in line heights


class ImportanceList(QTreeWidget):
    """Lists names and importances, with a bar chart over the last column that scrolls with them."""

    def __init__(self) -> None:
        self.canvas: BarCanvas | None = None
        self._bars: ColumnImportances | None = None
        super().__init__()
        self.lines: list[tuple[str, str]] = []
        self.setHeaderLabels([_("Column"), _("Importance"), ""])
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAccessibleName(_("Importance"))
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.header().setSectionsMovable(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setMaximumSectionSize(_MAX_NAME_WIDTH * self.fontMetrics().height())

    def show_bars(self, bars: ColumnImportances | None) -> None:
        self.clear()
        self._bars = bars if bars and bars.names else None
        self.lines = list(zip(bars.names, _format_importances(bars), strict=True)) if bars else []
        for name, text in self.lines:
            item = QTreeWidgetItem(self, [" ".join(name.split()), text])
            item.setToolTip(0, plain_tooltip(name))
            item.setTextAlignment(1, _RIGHT)
        self.setHeaderHidden(self._bars is None)
        if self._bars and self.canvas is None:
            from gui.plotting.bar_canvas import BarCanvas  # importing pyqtgraph would slow the launch

            self.canvas = BarCanvas(self)
        self._draw()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.StyleChange, QEvent.Type.FontChange):
            self._draw()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self._align_canvas()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._align_canvas()

    def _draw(self) -> None:
        if self.canvas is None:
            return
        self.canvas.setVisible(self._bars is not None)
        if self._bars:
            self.canvas.draw(self._bars, scaled_font(self.font(), 0.92))
            self._align_canvas()

    def _align_canvas(self) -> None:
        row_height = self.sizeHintForRow(0)
        if self.canvas is None or row_height <= 0:
            return
        viewport = self.viewport().geometry()
        left = viewport.left() + self.columnViewportPosition(_BAR_COLUMN)
        height = max(min(viewport.height(), len(self.lines) * row_height), 1)
        self.canvas.setGeometry(left, 0, viewport.right() + 1 - left, viewport.top() + height)
        first = self.verticalOffset() / row_height
        self.canvas.show_rows(first, first + height / row_height, axis_height=viewport.top())


class ImportancePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._selection = session.selection
        self._list = ImportanceList()
        self._unused = make_label(style_name="muted", wraps=True)
        self._loader = DiagnosticLoader(session.jobs, self._show)
        self._ranking_tabs = CompactTabBar(_("Kinds of importance"))
        self._tab_bar = hbox(self._ranking_tabs, STRETCH, style_name="bar", margins=(4, 0))
        copy = make_tool_button(make_action(self, _("Copy the table"), self._copy, "copy"))
        body = hbox(self._list, margins=(6, 0))
        footer = hbox(self._unused, margins=(8, 6))
        set_vbox_layout(
            self, self._tab_bar, hbox(self._loader, copy, margins=(8, 2)), body, footer, grows=body
        )
        session.selection.model_changed.connect(self._refresh)
        self._ranking_tabs.currentChanged.connect(lambda: self._refresh())

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _copy(self) -> None:
        copy_table([(_("Column"), _("Importance")), *self._list.lines])

    def _refresh(self) -> None:
        model = self._selection.model
        rankings = importance_rankings(model) if model and self.isVisible() else ()
        if rankings:
            self._ranking_tabs.set_titles([ranking.title.text() for ranking in rankings])
        self._tab_bar.setVisible(len(rankings) > 1)
        self._loader.load(rankings[self._ranking_tabs.currentIndex()] if rankings else None)

    def _show(self, bars: ColumnImportances | None) -> None:
        model = self._selection.model
        self._list.show_bars(bars if model else None)
        self._unused.clear()
        if bars is None or model is None:
            return
        used = set(bars.names)
        unused = [name for name in model.data.schema.feature_names if name not in used]
        if unused:
            self._unused.setText(_("These play no part: {names}.", names=ItemList(unused, 12)))


def _format_importances(bars: ColumnImportances) -> list[str]:
    format_value = format_percent if bars.is_proportion else format_significant
    values = [format_value(value) for value in bars.values.tolist()]
    if bars.standard_deviations is None:
        return values
    deviations = map(format_value, bars.standard_deviations.tolist())
    return [f"{value} ± {deviation}" for value, deviation in zip(values, deviations, strict=True)]
