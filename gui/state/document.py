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
    """The open project with its file, its undo stack, and the table editor's sort and filters."""

    about_to_open = Signal()  # the last moment to build what must hear `opened`
    opened = Signal()  # another project has replaced this one; `changed` follows
    changed = Signal()
    saved = Signal()
    undo_stack_changed = Signal()  # unlike the stack's own signal, silent while the stack is destroyed
    commit_edits_requested = Signal()  # an editor that holds unfinished typing should commit it now

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.undo_stack = QUndoStack(self)
        self.undo_stack.indexChanged.connect(self.undo_stack_changed)
        self.file: ProjectFile | None = None  # once the project has one
        self.sort_filter = SortFilterState()
        self.saved_models: Mapping[int, Model] = {}  # those that came with the project
        self.saved_spec_id: int | None = None  # the id of the model that was chosen when it was saved
        self._project: Project | None = None
        self._saved_project: Project | None = None  # as it was last opened or saved
        self._has_saved = False

    @property
    def is_open(self) -> bool:
        return self._project is not None

    @property
    def is_modified(self) -> bool:
        return self._project != self._saved_project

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
        """Replace the project, and clear the undo stack, the sort and the filters."""
        self.about_to_open.emit()
        self._project = opened.project
        self._saved_project = None if is_modified else opened.project
        self.saved_models = opened.fitted_models
        self.saved_spec_id = opened.selected_spec_id
        self.file = opened.file
        self._has_saved = False
        self.sort_filter = SortFilterState()
        self.undo_stack.clear()
        self.opened.emit()
        self.changed.emit()

    def copy_state_from(self, other: "Document", models: Mapping[int, Model]) -> None:
        """Take over another document's project and file, with every edit that could be undone there."""
        self.about_to_open.emit()
        commands = [other.undo_stack.command(index) for index in range(other.undo_stack.index())]
        edits = [command for command in commands if isinstance(command, _EditCommand)]
        if edits:
            self._project, self.sort_filter = edits[0].before
        else:
            self._project = other.project
            self.sort_filter = other.sort_filter
        self.blockSignals(True)
        for edit in edits:
            self.undo_stack.push(_EditCommand(edit.text(), self, edit.after))
        self.blockSignals(False)
        self.saved_models = models
        self.file = other.file
        self._has_saved = other._has_saved
        self._saved_project = other._saved_project
        for signal in (self.opened, self.changed, self.undo_stack_changed):
            signal.emit()

    def mark_saved(self, project: Project, file: ProjectFile) -> None:
        """Record that this project, which may have been edited since, was written to the file."""
        self._saved_project = project
        self.file = file
        self._has_saved = True
        self.saved.emit()

    def edit(self, description: str, after: Project, sort_filter: SortFilterState | None = None) -> None:
        """Change the project, and the sort and filters if they are given, as one step that can be undone."""
        if after == self.project and sort_filter is None:
            return
        if sort_filter is None:
            sort_filter = self.sort_filter.without_deleted_columns(after.table)
        self.undo_stack.push(_EditCommand(description, self, (after, sort_filter)))

    def edit_table(self, description: str, after: Table) -> None:
        self.edit(description, self.project_with_table(after))

    def project_with_table(self, after: Table) -> Project:
        """Return the project with this table, whose source is flagged as edited if any cell differs."""
        if not after.has_same_cells(self.table):
            after = replace(after, source=replace(after.source, is_edited=True))
        return self.project.with_table(after)

    def set_sort_filter(self, description: str, sort_filter: SortFilterState) -> None:
        self.edit(description, self.project, sort_filter)

    def _set_state(self, state: tuple[Project, SortFilterState]) -> None:
        self._project, self.sort_filter = state
        self.changed.emit()


class _EditCommand(QUndoCommand):
    """Projects are immutable and share their arrays, so this one command serves every edit."""

    def __init__(self, description: str, document: Document, after: tuple[Project, SortFilterState]) -> None:
        super().__init__(description)
        self._set_state = document._set_state
        self.before = (document.project, document.sort_filter)
        self.after = after

    def redo(self) -> None:
        self._set_state(self.after)

    def undo(self) -> None:
        self._set_state(self.before)
