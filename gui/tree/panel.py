from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.messages import _
from gui.legend import Legend
from gui.session import Session
from gui.tree.drawing import TreeDrawing
from gui.tree.layout import Outline
from gui.tree.view import TreeView
from gui.widgets import action, button, float_in_corner, row, stack_in, tool_button

_MOST_TIPS_AT_FIRST = 12
_MOST_NODES_ON_SHOW = 3000
_ZOOM_STEP = 1.25


class TreePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._selection = selection = session.selection
        self.view = view = TreeView()
        self._legend = Legend()
        self._whole = button(_("Show the whole tree"), selection.stop_following)
        self._whole.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        float_in_corner(view, self._whole)
        self._fewer = action(
            self, _("Fewer levels"), lambda: self._reshape(Outline.close_last_level), "fewer-levels"
        )
        self._more = action(
            self, _("More levels"), lambda: self._reshape(Outline.open_next_level), "more-levels"
        )
        tools = (
            self._fewer,
            self._more,
            action(self, _("Zoom out"), lambda: view.zoom(1 / _ZOOM_STEP), "zoom-out"),
            action(self, _("Zoom in"), lambda: view.zoom(_ZOOM_STEP), "zoom-in"),
            action(self, _("Fit to the window"), view.fit, "fit"),
        )
        bar = row(self._legend, *map(tool_button, tools), margins=(8, 2), spacing=0)
        stack_in(self, bar, view, grows=view)

        view.node_clicked.connect(selection.go_to_node)
        view.background_clicked.connect(selection.stop_following)
        view.rearranged.connect(self._enable_tools)
        selection.model_changed.connect(self._show_model)
        selection.step_changed.connect(self._show_step)

    def _show_model(self) -> None:
        model = self._selection.model
        diagram = model.diagram() if model else None
        self.view.show_tree(TreeDrawing(diagram, _MOST_TIPS_AT_FIRST) if diagram else None)
        self._legend.show_classes(model.data if model else None)
        self._show_step()

    def _show_step(self) -> None:
        step = self._selection.followed_step
        self.view.show_step(self._selection.stage, step.node if step else None)
        self._whole.setVisible(self._selection.stage is not None)

    def _reshape(self, change: Callable[[Outline], None]) -> None:
        if self.view.drawing:
            change(self.view.drawing.outline)
            self.view.rearrange()

    def _enable_tools(self) -> None:
        if self.view.drawing:
            outline = self.view.drawing.outline
            self._fewer.setEnabled(0 in outline.open)
            self._more.setEnabled(
                not outline.is_all_open and len(self.view.drawing.boxes) < _MOST_NODES_ON_SHOW
            )
