"""How much each column counts in a model, as bars."""

from PySide6.QtCore import QMarginsF, QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from engine.digits import percent
from engine.messages import Listing, _
from gui.clipboard import copy_table
from gui.look import theme
from gui.session import Session
from gui.widgets import action, label, row, stack_in, tip, tool_button

_LENGTH = Qt.ItemDataRole.UserRole
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _Bar(QStyledItemDelegate):
    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        bar = QRectF(option.rect) - QMarginsF(8, 5, 16, 5)
        bar.setWidth(max(bar.width() * index.data(_LENGTH), 1))
        painter.fillRect(bar, theme().colour("accent"))


class ImportancePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._selection = session.selection
        self._bars = bars = QTreeWidget(columnCount=3)
        bars.setHeaderHidden(True)
        bars.setRootIsDecorated(False)
        bars.setAccessibleName(_("Importance"))
        bars.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        bars.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        bars.setItemDelegateForColumn(2, _Bar(bars))
        bars.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        bars.header().setMaximumSectionSize(18 * self.fontMetrics().height())
        self._unused = label(look="muted", wraps=True)
        meaning = label(
            _("Each column’s share of all the impurity that the tree’s splits remove."), "muted", wraps=True
        )
        meaning.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        copy = tool_button(action(self, _("Copy the table"), self._copy, "copy"))
        body = row(bars, margins=(6, 0))
        stack_in(
            self, row(meaning, copy, margins=(8, 2)), body, row(self._unused, margins=(8, 6)), grows=body
        )
        session.selection.model_changed.connect(self._show)

    def _copy(self) -> None:
        shares = self._selection.model.important_inputs() if self._selection.model else []
        copy_table([(_("Column"), _("Importance")), *((name, percent(share)) for name, share in shares)])

    def _show(self) -> None:
        self._bars.clear()
        if (model := self._selection.model) is None:
            return
        shares = dict(model.important_inputs())
        greatest = max(shares.values(), default=1)
        for name, share in shares.items():
            item = QTreeWidgetItem(self._bars, [" ".join(name.split()), percent(share)])
            item.setToolTip(0, tip(name))
            item.setTextAlignment(1, _RIGHT)
            item.setData(2, _LENGTH, share / greatest)
        unused = [name for name in model.data.schema.names if name not in shares]
        self._unused.setText(_("These play no part: {names}.", names=Listing(unused, 12)) if unused else "")
