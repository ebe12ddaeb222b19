"""How much each column counts in a model, as bars."""

import numpy as np
from PySide6.QtCore import QMarginsF, QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QPainter, QShowEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from engine.digits import brief, percent
from engine.messages import Listing, _
from engine.working.findings import Bars
from gui.clipboard import copy_table
from gui.inquiry import Inquiry
from gui.look import theme
from gui.session import Session
from gui.tabs import SmallTabs
from gui.widgets import STRETCH, action, label, row, stack_in, tip, tool_button

_LENGTH = Qt.ItemDataRole.UserRole
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _Bar(QStyledItemDelegate):
    """With a whisker for the spread."""

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        room, (length, spread) = QRectF(option.rect) - QMarginsF(8, 5, 16, 5), index.data(_LENGTH)
        painter.fillRect(
            QRectF(room.x(), room.y(), max(room.width() * length, 1), room.height()),
            theme().wash(theme().colour("accent"), 0.5 if spread else 1),
        )
        if spread:
            low, high = (room.x() + room.width() * max(end, 0) for end in (length - spread, length + spread))
            middle, ink = room.center().y(), theme().colour("ink")
            painter.fillRect(QRectF(low, middle - 0.5, high - low, 1), ink)
            for end in (low, high):
                painter.fillRect(QRectF(end, middle - 3.5, 1, 7), ink)


class ImportancePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._selection = session.selection
        self._lines: list[list[str]] = []
        self._bars = bars = QTreeWidget(columnCount=3)
        bars.setHeaderHidden(True)
        bars.setRootIsDecorated(False)
        bars.setAccessibleName(_("Importance"))
        bars.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        bars.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        bars.setItemDelegateForColumn(2, _Bar(bars))
        bars.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        bars.header().setMaximumSectionSize(18 * self.fontMetrics().height())
        self._unused = label(look="muted", wraps=True)
        self._inquiry, self._ways = Inquiry(session.jobs, self._show), SmallTabs(_("Kinds of importance"))
        self._tabs = row(self._ways, STRETCH, look="bar", margins=(4, 0))
        copy = tool_button(action(self, _("Copy the table"), self._copy, "copy"))
        body, below = row(bars, margins=(6, 0)), row(self._unused, margins=(8, 6))
        stack_in(self, self._tabs, row(self._inquiry, copy, margins=(8, 2)), body, below, grows=body)
        session.selection.model_changed.connect(self._ask)
        self._ways.currentChanged.connect(lambda: self._ask())

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def _copy(self) -> None:
        copy_table([(_("Column"), _("Importance")), *self._lines])

    def _ask(self) -> None:
        model = self._selection.model
        rankings = model.rankings() if model and self.isVisible() else ()
        if rankings:
            self._ways.offer([ranking.title.text() for ranking in rankings])
        self._tabs.setVisible(len(rankings) > 1)
        self._inquiry.ask(rankings[self._ways.currentIndex()] if rankings else None)

    def _show(self, bars: Bars | None) -> None:
        self._bars.clear()
        self._unused.clear()
        self._lines = []
        if bars is None or (model := self._selection.model) is None:
            return
        spreads = np.zeros(len(bars.values)) if bars.spreads is None else bars.spreads
        greatest, written = (
            (bars.values + spreads).max(initial=0) or 1,
            percent if bars.is_of_shares else brief,
        )
        for name, value, spread in zip(bars.names, bars.values.tolist(), spreads.tolist(), strict=True):
            figure = written(value) if bars.spreads is None else f"{written(value)} ± {written(spread)}"
            self._lines.append([name, figure])
            item = QTreeWidgetItem(self._bars, [" ".join(name.split()), figure])
            item.setToolTip(0, tip(name))
            item.setTextAlignment(1, _RIGHT)
            item.setData(2, _LENGTH, (float(value / greatest), float(spread / greatest)))
        used = set(bars.names)
        if unused := [name for name in model.data.schema.names if name not in used]:
            self._unused.setText(_("These play no part: {names}.", names=Listing(unused, 12)))
