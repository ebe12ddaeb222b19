"""The open project, and the history of changes to it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.data.table import Table
from engine.models.base import Model
from engine.project.file import has_changed_on_disk
from engine.project.fitted import FittedProject, ProjectFile
from engine.project.project import Project
from gui.state.sort_filter import SortFilterState


class Document(QObject):
    opened = Signal()  # another project took the place of this one; `changed` follows
    changed = Signal()
    saved = Signal()
    undo_stack_changed = Signal()  # unlike the stack's own signal, silent while the stack is destroyed
    commit_edits_requested = Signal()  # an editor that holds unfinished typing should hand it in now

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.undo_stack = QUndoStack(self)
        self.undo_stack.indexChanged.connect(self.undo_stack_changed)
        self.file: ProjectFile | None = None  # once the project has one
        self.sort_filter = SortFilterState()
        self.saved_models: Mapping[int, Model] = {}  # those that came with the project
        self.saved_spec_id: int | None = None  # the id of the model that was chosen when it was saved
        self._project: Project | None = None
        self._safe: Project | None = None  # the one that could be opened again
        self._has_saved = False

    @property
    def is_open(self) -> bool:
        return self._project is not None

    @property
    def is_modified(self) -> bool:
        return self._project != self._safe

    def has_unsaved_work(self) -> bool:
        """Return whether it is modified, or whether what this window saved has been saved over since."""
        return self.is_modified or (
            self._has_saved and self.file is not None and has_changed_on_disk(self.file)
        )

    @property
    def project(self) -> Project:
        if self._project is None:
            raise RuntimeError("No project is open.")
        return self._project

    @property
    def table(self) -> Table:
        return self.project.table

    @property
    def path(self) -> Path | None:
        return self.file.path if self.file else None

    @property
    def name(self) -> str:
        return self.path.name if self.path else self.table.source.name

    def open(self, opened: FittedProject, is_modified: bool = False) -> None:
        self._project = opened.project
        self._safe = None if is_modified else opened.project
        self.saved_models = opened.fitted_models
        self.saved_spec_id = opened.chosen_id
        self.file = opened.file
        self._has_saved = False
        self.sort_filter = SortFilterState()
        self.undo_stack.clear()
        self.opened.emit()
        self.changed.emit()

    def copy_state_from(self, other: "Document", models: Mapping[int, Model]) -> None:
        """With all that could be undone there."""
        edits = [
            edit
            for place in range(other.undo_stack.index())
            if isinstance(edit := other.undo_stack.command(place), _EditCommand)
        ]
        self._project, self.sort_filter = edits[0].before if edits else (other.project, other.sort_filter)
        self.blockSignals(True)
        for edit in edits:
            self.undo_stack.push(_EditCommand(edit.text(), self, edit.after))
        self.blockSignals(False)
        self.saved_models = models
        self.file = other.file
        self._has_saved = other._has_saved
        self._safe = other._safe
        for signal in (self.opened, self.changed, self.undo_stack_changed):
            signal.emit()

    def mark_saved(self, project: Project, file: ProjectFile) -> None:
        self._safe = project
        self.file = file
        self._has_saved = True
        self.saved.emit()

    def edit(self, description: str, after: Project, row_view: SortFilterState | None = None) -> None:
        if after != self.project or row_view is not None:
            self.undo_stack.push(
                _EditCommand(
                    description,
                    self,
                    (after, row_view or self.sort_filter.without_deleted_columns(after.table)),
                )
            )

    def edit_table(self, description: str, after: Table) -> None:
        self.edit(description, self.project_with_table(after))

    def project_with_table(self, after: Table) -> Project:
        if not after.has_same_cells(self.table):
            after = replace(after, source=replace(after.source, is_edited=True))
        return self.project.with_table(after)

    def set_sort_filter(self, description: str, row_view: SortFilterState) -> None:
        self.edit(description, self.project, row_view)

    def _become(self, state: tuple[Project, SortFilterState]) -> None:
        self._project, self.sort_filter = state
        self.changed.emit()


class _EditCommand(QUndoCommand):
    """Projects are immutable and share their arrays, so this one command serves every edit."""

    def __init__(self, description: str, document: Document, after: tuple[Project, SortFilterState]) -> None:
        super().__init__(description)
        self._become, self.before, self.after = (
            document._become,
            (document.project, document.sort_filter),
            after,
        )

    def redo(self) -> None:
        self._become(self.after)

    def undo(self) -> None:
        self._become(self.before)
