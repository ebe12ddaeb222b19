"""The editor of a cell, and the delegate that opens it."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractItemModel, QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from engine.data.column import ColumnKind
from gui.panels.data.table_model import AnyModelIndex, DataTableModel

_KEY = Qt.Key
_ENTER_KEYS = (_KEY.Key_Return, _KEY.Key_Enter)
_COMMIT_KEYS = (*_ENTER_KEYS, _KEY.Key_Tab, _KEY.Key_Backtab, _KEY.Key_Up, _KEY.Key_Down)
_MAX_COMPLETIONS = 2000


class CellEditor(QLineEdit):
    """A line edit that, as in Excel, completes the text once it is the start of just one category."""

    def __init__(self, parent: QWidget, categories: Sequence[str], is_overwriting: bool) -> None:
        super().__init__(parent)
        self.setProperty("styleName", "cell")
        self.is_overwriting = is_overwriting
        self.is_initialised = False
        self._categories = categories
        self._typed = ""
        self.textEdited.connect(self._complete)

    def set_initial_text(self, text: str) -> None:
        self._typed = text
        self.setText(text)

    def _complete(self, text: str) -> None:
        has_grown = len(text) > len(self._typed)
        self._typed = text
        if not has_grown or self.cursorPosition() < len(text) or text[-1].isdigit():
            return
        matches = [name for name in self._categories if name.casefold().startswith(text.casefold())]
        if len(matches) == 1 and len(matches[0]) > len(text):
            self.setText(text + matches[0][len(text) :])
            self.setSelection(len(self.text()), len(text) - len(self.text()))

    def value(self) -> str:
        """Return the text. A category that was completed is spelled as it is in the column."""
        text = self.text()
        if text == self._typed:
            return text
        return next((name for name in self._categories if name.casefold() == text.casefold()), text)


class CellDelegate(QStyledItemDelegate):
    """Opens cell editors, and reports what was typed by signals instead of writing to the model."""

    cell_edited = Signal(int, int, str)  # the view row, the column's index and the text
    selection_edited = Signal(str)  # the text for every selected cell, after Ctrl+Enter
    navigation_key_pressed = Signal(object)

    def __init__(self, model: DataTableModel, parent: QWidget) -> None:
        super().__init__(parent)
        self._model = model
        self.is_overwriting = False  # typing replaces the cell's text; after F2 it edits that text

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: AnyModelIndex) -> QWidget:
        column = self._model.column_at(index.column())
        categories: Sequence[str] = ()
        if (
            column is not None
            and column.kind is ColumnKind.CATEGORY
            and len(column.labels) <= _MAX_COMPLETIONS
        ):
            categories = column.categories
        return CellEditor(parent, categories, self.is_overwriting)

    def setEditorData(self, editor: QWidget, index: AnyModelIndex) -> None:
        """Fill the editor only once: Qt may ask again, which would wipe what is being typed."""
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
            elif event.key() in _ENTER_KEYS and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
                self.closeEditor.emit(editor)
                self.selection_edited.emit(editor.value())
                return True
            elif event.key() in _COMMIT_KEYS or (is_sideways and editor.is_overwriting):
                self.commitData.emit(editor)
                self.closeEditor.emit(editor)
                self.navigation_key_pressed.emit(event)
                return True
        return super().eventFilter(editor, event)
