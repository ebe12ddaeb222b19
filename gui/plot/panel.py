from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QCursor, QShowEvent
from PySide6.QtWidgets import QToolTip, QWidget

from engine.arrays import Floats
from engine.features.plane import typical_case
from engine.messages import _
from engine.methods.model import Model
from engine.working.step import Cut
from gui.legend import Legend
from gui.look import theme
from gui.plot.axes import Axis
from gui.plot.canvas import Canvas
from gui.plot.captions import caption, row_description
from gui.plot.colouring import colour_places
from gui.plot.regions import region_colours, region_image
from gui.session import Session
from gui.widgets import STRETCH, Chooser, action, label, menu_text, row, stack_in, tip, tool_button

_SETTLE = 30  # milliseconds without movement before the regions are redrawn


class PlotPanel(QWidget):
    """While it is hidden behind another tab it draws nothing, and catches up when shown."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._selection = session, session.selection
        self._names: list[str] = []  # the columns on the two axes
        self._is_chosen_by_user = False
        self._fitted_to: object = None
        self._held: Floats = np.empty(0)
        self.canvas = Canvas()
        self._legend = Legend()
        self._choosers = [
            Chooser(name, partial(self._choose, side)) for side, name in enumerate((_("Across"), _("Up")))
        ]
        self._show_cut = action(self, "", self._bring_cut_into_view)
        self._show_cut_button = tool_button(self._show_cut)
        self._caption = label(look="muted", wraps=True, scale=0.92)
        named = [
            widget
            for chooser in self._choosers
            for widget in (label(chooser.accessibleName(), "muted"), chooser)
        ]
        for chooser in self._choosers:
            chooser.setMinimumContentsLength(11)
            chooser.setMinimumWidth(70)
        fit = tool_button(action(self, _("Show all points"), self.canvas.fit, "fit"))
        stack_in(
            self,
            row(*named, STRETCH, fit, margins=(8, 2)),
            row(self._legend, self._show_cut_button, margins=(8, 1)),
            self.canvas,
            row(self._caption, margins=(8, 3)),
            grows=self.canvas,
        )
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE)
        self._settle.timeout.connect(self._draw_regions)
        self.canvas.view_changed.connect(self._settle.start)
        self.canvas.hovered.connect(self._describe)
        self.canvas.clicked.connect(
            lambda row: self._selection.choose_rows(np.array([] if row is None else [row], np.intp))
        )
        session.document.opened.connect(self._start_afresh)
        session.recoloured.connect(self._draw)
        self._selection.model_changed.connect(self._draw)
        self._selection.step_changed.connect(self._draw_step)
        self._selection.rows_changed.connect(self._draw_chosen)

    def showEvent(self, event: QShowEvent) -> None:
        self._draw()

    @property
    def _model(self) -> Model | None:
        return self._selection.model if self.isVisible() else None

    def _start_afresh(self) -> None:
        self._names, self._is_chosen_by_user, self._fitted_to = [], False, None

    def _choose(self, side: int, place: int) -> None:
        self._put_on_axis(side, self._choosers[side].itemText(place))

    def _put_on_axis(self, side: int, name: str) -> None:
        if self._names[1 - side] == name:
            self._names.reverse()
        self._names[side], self._is_chosen_by_user = name, True
        self._draw()

    def _hidden_cut(self) -> str | None:
        """The column that the step cuts, if it is on neither axis."""
        step = self._selection.followed_step
        columns = [mark.edge.column for mark in step.marks if isinstance(mark, Cut)] if step else []
        return columns[0] if columns and columns[0] not in self._names else None

    def _bring_cut_into_view(self) -> None:
        if name := self._hidden_cut():
            self._put_on_axis(1, name)

    def _draw(self) -> None:
        self._session.jobs.drop("regions")
        if (model := self._model) is None:
            return
        table, schema = model.data.table, model.data.schema
        usable = table.names if self._is_chosen_by_user else schema.names
        if not self._names or not set(self._names) <= set(usable):
            self._names, self._is_chosen_by_user = [*model.leading_inputs(), schema.target][:2], False
        for chooser, name in zip(self._choosers, self._names, strict=True):
            chooser.offer(table.names, table.names.index(name))
        across, up = (Axis(table.column(name), schema) for name in self._names)
        self.canvas.show_marks(())
        self.canvas.show_axes(across, up)
        self._legend.show_classes(model.data)
        if (extent := [(axis.column.name, axis.full_span()) for axis in (across, up)]) != self._fitted_to:
            self._fitted_to = extent
            self.canvas.show_regions(None)
            self.canvas.fit()
        self._draw_step()
        self._draw_chosen()

    def _draw_step(self) -> None:
        if (model := self._model) is None or self.canvas.axes is None:
            return
        table, step = model.data.table, self._selection.followed_step
        is_marked = np.full(len(table), step is None)
        if step:
            is_marked[step.rows] = True
        # Held among the step's own rows, the slice passes through the node that the step is about.
        at_node = step is not None and bool(step.node) and len(step.rows) > 0
        self._held = typical_case(model.data, step.rows if step and at_node else None)
        places = colour_places(model, table.column(model.data.schema.target).values)
        self.canvas.show_points(places, is_marked, are_classes=bool(model.classes))
        self.canvas.show_marks(step.marks if step else ())
        self._caption.setText(caption(model, self.canvas.axes, self._held, len(self.canvas.rows), most=4))
        self._caption.setToolTip(
            tip(caption(model, self.canvas.axes, self._held, len(self.canvas.rows), most=100))
        )
        hidden = self._hidden_cut()
        self._show_cut.setText(menu_text(_("Show the cut on “{name}”", name=hidden)))
        self._show_cut_button.setVisible(hidden is not None)
        self._draw_regions()

    def _draw_chosen(self) -> None:
        if self._model is not None:
            self.canvas.show_chosen(self._selection.rows)

    def _draw_regions(self) -> None:
        if (model := self._model) is None or (axes := self.canvas.axes) is None:
            return
        (left, right), (bottom, top) = self.canvas.spans()
        colours = region_colours(model, theme())
        paint = partial(
            region_image,
            model,
            axes,
            *self.canvas.pixel_centres(),
            self._held,
            self._selection.stage,
            colours,
        )
        show = partial(self.canvas.show_regions, where=QRectF(left, bottom, right - left, top - bottom))
        self._session.jobs.start("regions", lambda progress: paint(), show)

    def _describe(self, row: int | None) -> None:
        if row is None or (model := self._model) is None:
            QToolTip.hideText()
        else:
            QToolTip.showText(QCursor.pos(), tip(row_description(model, row, self._names)), self.canvas)
