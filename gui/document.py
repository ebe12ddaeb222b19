"""The open project, and the history of changes to it."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.project.project import Project
from engine.table.table import Table


class Document(QObject):
    opened = Signal()  # another project took the place of this one; `changed` follows
    changed = Signal()
    history_changed = Signal()  # unlike the stack's own signal, silent while the stack is destroyed

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = QUndoStack(self)
        self.history.indexChanged.connect(self.history_changed)
        self._project: Project | None = None

    @property
    def is_open(self) -> bool:
        return self._project is not None

    @property
    def project(self) -> Project:
        if self._project is None:
            raise RuntimeError("No project is open.")
        return self._project

    @property
    def table(self) -> Table:
        return self.project.table

    def open(self, project: Project) -> None:
        self._project = project
        self.history.clear()
        self.opened.emit()
        self.changed.emit()

    def edit(self, description: str, after: Project) -> None:
        if after != self.project:
            self.history.push(_Edit(description, self, after))

    def edit_table(self, description: str, after: Table) -> None:
        self.edit(description, self.project.with_table(after))

    def _become(self, project: Project) -> None:
        self._project = project
        self.changed.emit()


class _Edit(QUndoCommand):
    """Projects are immutable and share their arrays, so this one command serves every edit."""

    def __init__(self, description: str, document: Document, after: Project) -> None:
        super().__init__(description)
        self._become, self._before, self._after = document._become, document.project, after

    def redo(self) -> None:
        self._become(self._after)

    def undo(self) -> None:
        self._become(self._before)
