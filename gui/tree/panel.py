from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from engine.messages import _
from gui.legend import Key, Legend
from gui.look import set_icon
from gui.session import Session
from gui.tree.drawing import TreeDrawing
from gui.tree.graph import GraphPage
from gui.tree.layout import Outline
from gui.tree.node_menu import NodeMenu
from gui.tree.view import TreeView
from gui.widgets import (
    action,
    button,
    float_in_corners,
    menu_button,
    menu_text,
    row,
    stack_in,
    switch,
    tool_button,
)

_MOST_TIPS_AT_FIRST = 12
_MOST_NODES_ON_SHOW = 3000
_ZOOM_STEP = 1.25


class TreePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._selection = selection = session.selection
        self._jobs = session.jobs
        self._drawn_stage: int | None = None
        self.view = view = TreeView()
        self._legend = Legend()
        self._node_menu = NodeMenu(session, self)
        self._cuts = switch(self, _("Show the branches that pruning cut"), self._show_anew)
        self._tested = switch(self, _("Show the test rows at each node"), self._show_anew)
        self._fewer = action(
            self, _("Fewer levels"), partial(self._reshape, Outline.close_last_level), "fewer-levels"
        )
        self._more = action(
            self, _("More levels"), partial(self._reshape, Outline.open_next_level), "more-levels"
        )
        self.explain = action(
            self,
            _("Explain the selected row"),
            lambda: selection.explain(selection.only_row),
            keys=["Ctrl+I"],
        )
        self._whole = button(_("Show the finished tree"), selection.stop_following)
        self._explain_button, self._change = button("", self.explain.trigger), button("", self._offer_changes)
        set_icon(self._change, "pencil")
        for each in (self._whole, self._explain_button, self._change):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        float_in_corners(view, row(self._whole, self._explain_button), self._change)
        self.graph, self._pages = GraphPage(), QStackedWidget()
        self._pages.addWidget(page := QWidget())
        self._pages.addWidget(self.graph)
        stack_in(page, self._bar(), view, grows=view)
        stack_in(self, self._pages)

        view.node_clicked.connect(self._go_to)
        view.menu_wanted.connect(self._show_menu)
        view.background_clicked.connect(selection.stop_following)
        view.rearranged.connect(self._enable_tools)
        selection.tree_changed.connect(self._show_model)
        selection.step_changed.connect(self._show_step)
        selection.rows_changed.connect(self._show_cases)
        self._show_cases()

    def _bar(self) -> QWidget:
        view, options = self.view, QMenu(self, toolTipsVisible=True)
        options.addActions([self._cuts, self._tested])
        tools = (
            self._fewer,
            self._more,
            action(self, _("Zoom out"), lambda: view.zoom(1 / _ZOOM_STEP), "zoom-out"),
            action(self, _("Zoom in"), lambda: view.zoom(_ZOOM_STEP), "zoom-in"),
            action(self, _("Fit to the window"), view.fit, "fit"),
        )
        show = menu_button(_("Show"), "show", options)
        return row(self._legend, show, *map(tool_button, tools), margins=(8, 2), spacing=0)

    def _show_model(self) -> None:
        model = self._selection.tree
        self._legend.show_key(Key.of(model.data.target if model else None))
        self._cuts.setEnabled(bool(model and model.is_pruned))
        self._show_anew()

    def _show_anew(self) -> None:
        self._draw(like=None)
        self._show_step()

    def _draw(self, like: TreeDrawing | None) -> None:
        model, self._drawn_stage = self._selection.tree, self._selection.stage
        diagram = model.diagram(self._drawn_stage, self._cuts.isChecked()) if model else None
        if diagram is None:
            self.view.show_tree(None)
            return
        self._tested.setEnabled(diagram.tested is not None)
        self._tested.setToolTip(
            "" if diagram.tested else _("Hold some rows out, or mark them as test, first.")
        )
        tested = diagram.tested() if diagram.tested and self._tested.isChecked() else None
        self.view.show_tree(
            TreeDrawing(diagram, _MOST_TIPS_AT_FIRST, tested, like), keeps_view=like is not None
        )

    def _show_step(self) -> None:
        step, stage = self._selection.followed_step, self._selection.stage
        model = self._selection.tree
        graph = step.graph if step and step.graph else model.graph() if model else None
        self._pages.setCurrentIndex(graph is not None)
        self.graph.show_graph(graph)
        if stage != self._drawn_stage or (
            stage is not None and step is None and self.view.current is not None
        ):
            self._draw(like=self.view.drawing if step and None not in (stage, self._drawn_stage) else None)
        self._show_cases()
        drawing = self.view.drawing
        self.view.show_current(drawing.diagram.place(step.node) if drawing and step else None)
        self._whole.setVisible(stage is not None)
        self._change.setVisible(self.view.current is not None and model is self._selection.model)
        if step and step.node is not None:
            self._change.setText(_("Change node {node}", node=str(step.node + 1)))

    def _show_cases(self) -> None:
        """The path of a query or of the selected rows."""
        selection, model, drawing = self._selection, self._selection.tree, self.view.drawing
        row = selection.only_row
        self.explain.setEnabled(row is not None)
        self._explain_button.setVisible(row not in (None, selection.explained) and selection.stage is None)
        if model and row is not None:
            self._explain_button.setText(
                menu_text(_("Explain row {row}", row=model.data.table.row_labels([row])[0]))
            )
        row = row if selection.explained_row is None else selection.explained_row
        self._jobs.drop("paths")
        if model is None or drawing is None or selection.stage is not None:
            self.view.show_path(None)
            return
        table, schema, reach = model.data.table, model.data.schema, drawing.diagram.reach
        if selection.query is not None:
            self.view.show_path(reach(schema.encode(schema.case(selection.query))))
        elif row is not None:
            self.view.show_path(reach(schema.encode(table, np.array([row]))))
        elif len(rows := selection.rows[selection.rows < len(table)]):
            self._jobs.start("paths", lambda progress: reach(schema.encode(table, rows)), self.view.show_path)
        else:
            self.view.show_path(None)

    def _go_to(self, node: int) -> None:
        if drawing := self.view.drawing:
            is_on_path = self.view.path is not None and self.view.path[node]
            if self._selection.explained is not None and not is_on_path:
                self._selection.explain(None)
            self._selection.go_to_node(int(drawing.diagram.number[node]))

    def _offer_changes(self) -> None:
        self._show_menu(self.view.current, self._change.mapToGlobal(self._change.rect().bottomLeft()))

    def _show_menu(self, node: int | None, position: QPoint) -> None:
        if node is not None and self.view.drawing:
            self._node_menu.show_for(int(self.view.drawing.diagram.number[node]), position)

    def _reshape(self, change: Callable[[Outline], None]) -> None:
        if self.view.drawing:
            change(self.view.drawing.outline)
            self.view.rearrange()

    def _enable_tools(self) -> None:
        if drawing := self.view.drawing:
            self._fewer.setEnabled(0 in drawing.outline.open)
            self._more.setEnabled(
                not drawing.outline.is_all_open and len(drawing.boxes) < _MOST_NODES_ON_SHOW
            )
