"""Typing in a cell."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractItemModel, QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from engine.data.column import ColumnKind
from gui.panels.data.table_model import AnyModelIndex, DataTableModel

_KEY = Qt.Key
_ENTER = (_KEY.Key_Return, _KEY.Key_Enter)
_ALWAYS_LEAVING = (*_ENTER, _KEY.Key_Tab, _KEY.Key_Backtab, _KEY.Key_Up, _KEY.Key_Down)
_MOST_COMPLETIONS = 2000


class CellEditor(QLineEdit):
    """As in Excel, typing the start of just one known category fills in the rest, selected."""

    def __init__(self, parent: QWidget, categories: Sequence[str], is_typing_over: bool) -> None:
        super().__init__(parent)
        self.setProperty("look", "cell")
        self.is_overwriting, self.is_initialised = is_typing_over, False
        self._categories = categories
        self._typed = ""
        self.textEdited.connect(self._complete)

    def set_initial_text(self, text: str) -> None:
        self._typed = text
        self.setText(text)

    def _complete(self, text: str) -> None:
        has_grown, self._typed = len(text) > len(self._typed), text
        if not has_grown or self.cursorPosition() < len(text) or text[-1].isdigit():
            return
        matches = [name for name in self._categories if name.casefold().startswith(text.casefold())]
        if len(matches) == 1 and len(matches[0]) > len(text):
            self.setText(text + matches[0][len(text) :])
            self.setSelection(len(self.text()), len(text) - len(self.text()))

    def value(self) -> str:
        """A completed category is spelled as it is in the column."""
        is_completed = self.text() != self._typed
        same = (
            name for name in self._categories if is_completed and name.casefold() == self.text().casefold()
        )
        return next(same, self.text())


class CellDelegate(QStyledItemDelegate):
    cell_edited = Signal(int, int, str)  # line, column and text
    selection_edited = Signal(str)  # the selected cells
    navigation_key_pressed = Signal(object)

    def __init__(self, model: DataTableModel, parent: QWidget) -> None:
        super().__init__(parent)
        self._model = model
        self.is_overwriting = False  # rather than editing what was there, as after F2

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: AnyModelIndex) -> QWidget:
        column = self._model.column_at(index.column())
        completes = (
            column is not None
            and column.kind is ColumnKind.CATEGORY
            and len(column.labels) <= _MOST_COMPLETIONS
        )
        return CellEditor(
            parent, column.categories if column is not None and completes else (), self.is_overwriting
        )

    def setEditorData(self, editor: QWidget, index: AnyModelIndex) -> None:
        """Only once: Qt may ask again, which would wipe what is being typed."""
        if isinstance(editor, CellEditor) and not editor.is_initialised:
            editor.is_initialised = True
            editor.set_initial_text(
                "" if editor.is_overwriting else index.data(Qt.ItemDataRole.EditRole) or ""
            )

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: AnyModelIndex) -> None:
        if isinstance(editor, CellEditor) and editor.value() != (index.data(Qt.ItemDataRole.EditRole) or ""):
            self.cell_edited.emit(index.row(), index.column(), editor.value())

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        if (
            isinstance(editor, CellEditor)
            and isinstance(event, QKeyEvent)
            and event.type() is QEvent.Type.KeyPress
        ):
            is_sideways = (
                event.key() in (_KEY.Key_Left, _KEY.Key_Right)
                and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            )
            if event.key() == _KEY.Key_F2:
                editor.is_overwriting = False
            elif event.key() in _ENTER and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
                self.closeEditor.emit(editor)
                self.selection_edited.emit(editor.value())
                return True
            elif event.key() in _ALWAYS_LEAVING or (is_sideways and editor.is_overwriting):
                self.commitData.emit(editor)
                self.closeEditor.emit(editor)
                self.navigation_key_pressed.emit(event)
                return True
        return super().eventFilter(editor, event)
