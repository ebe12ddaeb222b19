"""The arrangements of the panels for a lecture, which give way to the user's own again afterwards."""

from PySide6.QtCore import QByteArray, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QDockWidget

from engine.messages import _
from engine.models.mixins import has_picture
from gui.shell.workspace import Workspace
from gui.state.session import Session
from gui.widgets.factories import make_checkable_action

# Shares of the workspace's width.
_WORKING_SHARE = 0.46
_WORKING_SHARE_WITH_TABLE = 0.35
_MAX_TABLE_SHARE = 0.33
_MAX_RETURN_MS = 2000  # the time that a window may take to come back from full screen


class LectureLayout(QObject):
    """Shows the model's picture and the working alone, with the table beside them if that is asked for."""

    size_returned = Signal()  # the window is back from full screen, and its layout is about to be restored

    def __init__(self, workspace: Workspace, session: Session) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._selection = session.selection
        self._is_presenting = False
        self._own_layout: QByteArray | None = None  # the user's, while a lecture's is in its place
        self._own_size = QSize()  # of the window, when it last had that layout
        self._returning_layout = QByteArray()
        self._return_wait = QTimer(self, singleShot=True, interval=_MAX_RETURN_MS)
        self.table_action = make_checkable_action(workspace, _("Table beside the tree"), self._arrange)
        self.table_action.setShortcut("F8")
        self._resize_delay = QTimer(self, singleShot=True, interval=0)  # until the panels have caught up
        self._resize_delay.timeout.connect(self._share_width)
        self._resize_delay.timeout.connect(self._finish_return)
        workspace.laid_out.connect(self._forget)
        workspace.resized.connect(self._resize_delay.start)
        session.font_changed.connect(self._resize_delay.start)
        session.document.opened.connect(self._resize_delay.start)

    def set_presenting(self, is_presenting: bool) -> None:
        self._is_presenting = is_presenting
        self._arrange()

    def restore_own_layout(self) -> None:
        """Take the table from beside the tree, so that the layout to be saved is the user's own."""
        self.table_action.setChecked(False)
        self._arrange()

    def _arrange(self) -> None:
        workspace = self._workspace
        has_table = self.table_action.isChecked()
        workspace.data.set_compact(has_table)
        self._return_wait.stop()
        if has_table or self._is_presenting:
            if self._own_layout is None:
                self._own_layout = workspace.layout_state()
                self._own_size = workspace.window().size()
            workspace.lay_out_for_lecture(self._choose_picture(), has_table)
            self._share_width()
        elif self._own_layout is not None:
            self._returning_layout = self._own_layout
            self._own_layout = None
            self._restore()
            if workspace.window().size() != self._own_size:
                self._return_wait.start()

    def _restore(self) -> None:
        self._workspace.restore_layout(self._returning_layout)
        self._workspace.raise_picture_if_no_tree()

    def _finish_return(self) -> None:
        """Restore the layout again once the window has its old size, as resizing has changed the shares."""
        if self._return_wait.isActive() and self._workspace.window().size() == self._own_size:
            self._return_wait.stop()
            self.size_returned.emit()
            self._restore()

    def _choose_picture(self) -> QDockWidget:
        """Return the plot if it is in front or if the model has no tree to draw, and otherwise the tree."""
        docks = self._workspace.docks
        model = self._selection.model
        if model is not None and not has_picture(model):
            return self._workspace.substitute_for_tree(model)
        return docks.plot if self._workspace.plot.isVisible() else docks.tree

    def _share_width(self) -> None:
        if self._own_layout is None:
            return
        workspace = self._workspace
        docks = workspace.docks
        width = workspace.width()
        widths: dict[QDockWidget, int] = {docks.working: round(width * _WORKING_SHARE)}
        if self.table_action.isChecked():
            widths[docks.working] = round(width * _WORKING_SHARE_WITH_TABLE)
            widths[docks.data] = min(workspace.data.compact_width(), round(width * _MAX_TABLE_SHARE))
        widths[docks.tree] = width - sum(widths.values())
        workspace.resizeDocks(list(widths), list(widths.values()), Qt.Orientation.Horizontal)

    def _forget(self) -> None:
        """Give way to a layout that the user has chosen from the View menu."""
        self._return_wait.stop()
        self.table_action.setChecked(False)
        self._workspace.data.set_compact(False)
        if not self._is_presenting:
            self._own_layout = None
