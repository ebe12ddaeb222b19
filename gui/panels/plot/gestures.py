"""What a press, a drag and a release do, for each tool."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen, QPolygonF

from engine.arrays import IntArray
from engine.messages import _, counted
from engine.preprocessing.schema import InputValue
from gui.panels.plot import edits
from gui.panels.plot.captions import value_text
from gui.panels.plot.controller import PlotController
from gui.panels.plot.overlay_items import paint_tag
from gui.panels.plot.regions import ThresholdHandle
from gui.panels.plot.scene import Pane, ProjectEdit, Scene
from gui.plotting.view_transform import ViewTransform
from gui.theme.appearance import current_theme

BRUSH_RADIUS = 16  # pixels, also of the eraser
_STROKE_STEP = 9  # pixels of a stroke for each point that is painted


@dataclass(frozen=True)
class Press:
    """A snapshot of the plot at a mouse press. A gesture works on it until the button is released."""

    controller: PlotController
    scene: Scene
    pane: Pane
    transform: ViewTransform
    position: QPointF
    adds_to_selection: bool


class Gesture:
    """A use of the mouse from press to release. This base class is a click, which selects a row."""

    def __init__(self, press: Press) -> None:
        self.press = press
        self.controller = press.controller
        self.scene = press.scene
        self.transform = press.transform
        self.position = press.position
        self.has_moved = False

    def begin(self) -> None:
        """Respond to the press."""

    def drag(self, position: QPointF) -> None:
        """Respond to a move of the pointer to `position`, in pixels."""
        self.position = self.transform.clamp_point(position)
        self.has_moved = True

    def finish(self) -> None:
        """Respond to the release."""
        if not self.has_moved:
            row = self.scene.cloud.row_at(self.transform, self.position)
            self._select(np.array([] if row is None else [row], np.intp))

    def paint(self, painter: QPainter) -> None:
        """Paint feedback over the pane while the gesture lasts."""

    def _select(self, rows: IntArray) -> None:
        selection = self.controller.session.selection
        if self.press.adds_to_selection:
            rows = np.union1d(rows, selection.rows)
        selection.select_rows(np.sort(rows))

    def _values_at(self, position: QPointF) -> dict[str, InputValue]:
        """Return the values of both axes' columns at a pixel, rounded to what a pixel can tell apart."""
        data_position = self.transform.to_data(position)
        coordinates = zip(self.scene.axes, data_position, self.transform.pixel_size, strict=True)
        return {axis.name: axis.value_at(value, precision) for axis, value, precision in coordinates}


class Query(Gesture):
    """Asks the model about the case under the pointer."""

    def begin(self) -> None:
        if self.scene.is_refitted:  # the query is put to the user's model, so the plot must show that one
            self.controller.set_options(is_refitted=False)
        self._explain_case()

    def drag(self, position: QPointF) -> None:
        super().drag(position)
        self._explain_case()

    def finish(self) -> None:
        pass

    def _explain_case(self) -> None:
        selection = self.controller.session.selection
        if selection.model is None:
            return
        schema = selection.model.data.schema
        values = {**self.scene.held, **self._values_at(self.position)}
        query: dict[str, InputValue] = dict.fromkeys(schema.input_names)
        for feature in schema.inputs:
            if not math.isnan(feature.encode_value(values.get(feature.name))):
                query[feature.name] = values[feature.name]
        selection.explain(query)


class LassoSelect(Gesture):
    """Selects the rows inside a freehand outline."""

    def __init__(self, press: Press) -> None:
        super().__init__(press)
        self._outline = QPolygonF([press.position])

    def drag(self, position: QPointF) -> None:
        super().drag(position)
        self._outline.append(self.position)

    def finish(self) -> None:
        if self.has_moved:
            self._select(self._enclosed_rows())
        else:
            super().finish()

    def paint(self, painter: QPainter) -> None:
        colour = current_theme().colour("accent")
        painter.setPen(QPen(colour, 1.5, Qt.PenStyle.DashLine))
        colour.setAlphaF(0.15)
        painter.setBrush(colour)
        painter.drawPolygon(self._outline, Qt.FillRule.WindingFill)

    def _enclosed_rows(self) -> IntArray:
        """Return the rows inside the outline. Painting a mask is far quicker than testing each point."""
        bounds = self._outline.boundingRect().toAlignedRect().adjusted(-1, -1, 1, 1)
        mask = QImage(bounds.size(), QImage.Format.Format_Grayscale8)
        mask.fill(0)
        with QPainter(mask) as painter:
            painter.translate(-bounds.topLeft())
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawPolygon(self._outline, Qt.FillRule.WindingFill)
        is_inside = np.frombuffer(mask.constBits(), np.uint8).reshape(mask.height(), -1) > 0
        cloud = self.scene.cloud
        points = cloud.within(self.transform.to_view_range(QRectF(bounds)))
        x, y = cloud.pixels(self.transform, points)
        mask_x = (x - bounds.left()).clip(0, mask.width() - 1).astype(np.intp)
        mask_y = (y - bounds.top()).clip(0, mask.height() - 1).astype(np.intp)
        return cloud.rows[points[is_inside[mask_y, mask_x]]]


class BoxSelect(LassoSelect):
    """Selects the rows inside a rectangle."""

    def drag(self, position: QPointF) -> None:
        super().drag(position)
        self._outline = QPolygonF(QRectF(self.press.position, self.position).normalized())


class _EditGesture(Gesture):
    """Previews an edit as it goes, and commits it as one step when it ends."""

    def __init__(self, press: Press) -> None:
        super().__init__(press)
        self._pending: tuple[str, ProjectEdit] | None = None

    def finish(self) -> None:
        if self._pending is None:
            super().finish()
        else:
            self.controller.commit_edit(*self._pending)

    def _preview(self, description: str, edit: ProjectEdit) -> None:
        self._pending = (description, edit)
        self.controller.preview_edit(edit)


class MovePoint(_EditGesture):
    """Drags a point, which changes its row's values in the columns on the axes."""

    def __init__(self, press: Press, row: int) -> None:
        super().__init__(press)
        self._row = row

    def drag(self, position: QPointF) -> None:
        super().drag(position)
        description = _("Move row {row}", row=self.scene.table.row_labels([self._row])[0])
        self._preview(description, partial(edits.with_row_moved, self._row, self._values_at(self.position)))

    def paint(self, painter: QPainter) -> None:
        if self.has_moved:
            values = self._values_at(self.position)
            text = ", ".join(value_text(axis.column, values[axis.name]) for axis in self.scene.axes)
            paint_ring(painter, self.position, 9)
            paint_tag(painter, current_theme(), self.transform, self.position, text)


class MoveThreshold(_EditGesture):
    """Drags a tree's boundary, which gives its node a manual split."""

    def __init__(self, press: Press, handle: ThresholdHandle) -> None:
        super().__init__(press)
        self._handle = handle
        self._axis = press.scene.axes[0 if handle.is_vertical else 1]
        tree = press.pane.model.tree if press.pane.model else None
        self._choices = tree.choices_at(handle.node) if tree else None

    def drag(self, position: QPointF) -> None:
        super().drag(position)
        name = self._axis.name
        value = self._values_at(self.position)[name]
        if not self._axis.is_numeric:  # the cut follows the category that ends nearest to the pointer
            coordinate = self.transform.to_data(self.position)[0 if self._handle.is_vertical else 1]
            value = self._axis.value_at(coordinate - 0.5, 1)
        spec_id = self.press.pane.spec_id
        if self._choices and spec_id and value is not None:
            settings = self._choices.with_split(self._choices.nearest_split(name, value))
            description = _("Move the cut of node {node}", node=str(self._handle.node + 1))
            self._preview(description, partial(edits.with_settings, spec_id, settings))

    def paint(self, painter: QPainter) -> None:
        line = self._handle.line
        shift = self.position - line.p1()
        offset = QPointF(shift.x(), 0) if self._handle.is_vertical else QPointF(0, shift.y())
        paint_handle(painter, line.translated(offset))
        text = value_text(self._axis.column, self._values_at(self.position)[self._axis.name])
        paint_tag(painter, current_theme(), self.transform, self.position, text)


class _Stroke(_EditGesture):
    """Acts at the press, and then at even steps along the drag."""

    def __init__(self, press: Press) -> None:
        super().__init__(press)
        self._last_position = press.position

    def begin(self) -> None:
        self._apply([self.position])

    def drag(self, position: QPointF) -> None:
        super().drag(position)
        path = QLineF(self._last_position, self.position)
        n_steps = int(path.length() // _STROKE_STEP)
        positions = [path.pointAt(step * _STROKE_STEP / path.length()) for step in range(1, n_steps + 1)]
        if positions:
            self._last_position = positions[-1]
            self._apply(positions)

    def _apply(self, positions: list[QPointF]) -> None:
        """Use the brush at these positions, in pixels."""
        raise NotImplementedError


class Paint(_Stroke):
    """Adds rows. A click puts one point exactly under the pointer, and a drag scatters many."""

    def __init__(self, press: Press, target_value: InputValue) -> None:
        super().__init__(press)
        self._target_value = target_value
        self._other_values = {
            name: value
            for name, value in press.scene.held.items()
            if not press.scene.table.column(name).is_derived  # its step computes it
        }
        if press.scene.table.target:
            self._other_values[press.scene.table.target.name] = target_value
        if press.scene.table.count_column:
            self._other_values[press.scene.table.count_column.name] = 1.0
        self._cases: list[edits.Case] = []
        self._rng = np.random.default_rng(len(press.scene.table))

    def begin(self) -> None:
        hidden = self.controller.options.hidden_classes
        self.controller.set_options(hidden_classes=hidden - {self._target_value})
        super().begin()

    def _apply(self, positions: list[QPointF]) -> None:
        for position in positions:
            scatter = QPointF(*self._rng.normal(0, BRUSH_RADIUS / 2.2, 2)) if self._cases else QPointF()
            values = self._values_at(self.transform.clamp_point(position + scatter))
            self._cases.append(self._other_values | values)
        description = counted("Paint a point", "Paint {n} points", len(self._cases)).text()
        self._preview(description, partial(edits.with_rows_added, tuple(self._cases)))


class Erase(_Stroke):
    """Deletes the rows whose points the eraser passes over."""

    def __init__(self, press: Press) -> None:
        super().__init__(press)
        self._rows: IntArray = np.empty(0, np.intp)

    def finish(self) -> None:
        if len(self._rows):
            erase_rows(self.controller, self._rows)

    def paint(self, painter: QPainter) -> None:
        paint_ring(painter, self.position, BRUSH_RADIUS)

    def _apply(self, positions: list[QPointF]) -> None:
        cloud = self.scene.cloud
        hits = [cloud.near(self.transform, position, BRUSH_RADIUS) for position in positions]
        points = np.concatenate(hits)
        rows = np.union1d(self._rows, cloud.rows[points])
        if len(rows) > len(self._rows):
            self._rows = rows
            self.controller.preview_edit(partial(edits.without_rows, rows))


def erase_rows(controller: PlotController, rows: IntArray) -> None:
    """Delete rows from the table, as one step that can be undone."""
    controller.session.selection.select_rows(np.empty(0, np.intp))  # their indices are about to change
    description = counted("Erase a point", "Erase {n} points", len(rows)).text()
    controller.commit_edit(description, partial(edits.without_rows, rows))


def paint_handle(painter: QPainter, line: QLineF) -> None:
    """Highlight the boundary of a threshold that can be dragged."""
    painter.setPen(QPen(current_theme().colour("accent"), 3))
    painter.drawLine(line)


def paint_ring(painter: QPainter, centre: QPointF, radius: float) -> None:
    painter.setPen(QPen(current_theme().colour("ink"), 1.2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(centre, radius, radius)
