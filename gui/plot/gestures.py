"""What a press, a drag and a release do, for each tool."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen, QPolygonF

from engine.arrays import Ints
from engine.features.schema import Value
from engine.messages import _, counted
from engine.methods.choices import Wish
from gui.frame import Frame
from gui.look import theme
from gui.plot import sketching
from gui.plot.captions import value_text
from gui.plot.painting import paint_tag
from gui.plot.plotter import Plotter
from gui.plot.regions import Grip
from gui.plot.scene import Draft, Pane, Scene

BRUSH = 16  # pixels from the middle of the brush, or the eraser, to its rim
_STRIDE = 9  # pixels of a stroke for each point that is painted


class Gesture:
    """By itself it is a click, which selects the row under it. It sees the scene as it was at the press."""

    def __init__(self, plotter: Plotter, scene: Scene, pane: Pane, frame: Frame, start: QPointF) -> None:
        self.plotter, self.scene, self.pane, self.frame = plotter, scene, pane, frame
        self.start = self.here = start
        self.adds_to_selection = self.has_moved = False
        self.selection = plotter.session.selection

    def press(self) -> None:
        pass

    def drag(self, position: QPointF) -> None:
        self.here, self.has_moved = self.frame.nearest_inside(position), True

    def release(self) -> None:
        if not self.has_moved:
            row = self.scene.cloud.row_at(self.frame, self.start)
            self.select(np.array([] if row is None else [row], np.intp))

    def paint(self, painter: QPainter) -> None:
        pass

    def select(self, rows: Ints) -> None:
        self.selection.choose_rows(
            np.union1d(rows, self.selection.rows) if self.adds_to_selection else np.sort(rows)
        )

    def values_at(self, position: QPointF) -> dict[str, Value]:
        places = zip(self.scene.axes, self.frame.values(position), self.frame.pixel_size, strict=True)
        return {axis.name: axis.value_at(value, precision) for axis, value, precision in places}


class Pan(Gesture):
    def drag(self, position: QPointF) -> None:
        self.has_moved = True
        self.plotter.look_at(self.frame.spans_of(self.frame.rect.translated(self.start - position)))


class PanOnly(Pan):
    def release(self) -> None:
        pass


class Ask(Gesture):
    """The query is put to the user's model, so the plot must show that one."""

    def press(self) -> None:
        if self.scene.is_refitted:
            self.plotter.choose(is_refitted=False)
        self._ask()

    def drag(self, position: QPointF) -> None:
        super().drag(position)
        self._ask()

    def release(self) -> None:
        pass

    def _ask(self) -> None:
        if model := self.selection.model:
            values, schema = {**self.scene.held, **self.values_at(self.here)}, model.data.schema
            known = (f.name for f in schema.inputs if not math.isnan(f.code(values.get(f.name))))
            self.selection.explain(dict.fromkeys(schema.input_names) | {name: values[name] for name in known})


class Lasso(Gesture):
    def press(self) -> None:
        self.outline = QPolygonF([self.start])

    def drag(self, position: QPointF) -> None:
        super().drag(position)
        self.outline.append(self.here)

    def release(self) -> None:
        if not self.has_moved:
            super().release()
            return
        cloud, bounds = self.scene.cloud, self.outline.boundingRect().toAlignedRect().adjusted(-5, -5, 5, 5)
        mask = QImage(bounds.size(), QImage.Format.Format_Grayscale8)
        mask.fill(0)
        with QPainter(mask) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawPolygon(self.outline.translated(-QPointF(bounds.topLeft())), Qt.FillRule.WindingFill)
        is_inside = np.frombuffer(mask.constBits(), np.uint8).reshape(mask.height(), -1)
        points = cloud.inside(self.frame.spans_of(QRectF(bounds)))
        x, y = cloud.pixels(self.frame, points)
        x, y = (x - bounds.left()).clip(0, mask.width() - 1), (y - bounds.top()).clip(0, mask.height() - 1)
        self.select(cloud.rows[points[is_inside[y.astype(np.intp), x.astype(np.intp)] > 0]])

    def paint(self, painter: QPainter) -> None:
        tint = theme().colour("accent")
        painter.setPen(QPen(tint, 1.5, Qt.PenStyle.DashLine))
        tint.setAlphaF(0.15)
        painter.setBrush(tint)
        painter.drawPolygon(self.outline, Qt.FillRule.WindingFill)


class Box(Lasso):
    def drag(self, position: QPointF) -> None:
        super().drag(position)
        self.outline = QPolygonF(QRectF(self.start, self.here).normalized())


class Edit(Gesture):
    """It is rehearsed as it goes, and made as one step when it ends."""

    description = ""
    draft: Draft | None = None

    def rehearse(self, description: str, draft: Draft) -> None:
        self.description, self.draft = description, draft
        self.plotter.rehearse(draft)

    def release(self) -> None:
        if self.draft is None:
            super().release()
        else:
            self.plotter.perform(self.description, self.draft)


class MovePoint(Edit):
    def __init__(
        self, row: int, plotter: Plotter, scene: Scene, pane: Pane, frame: Frame, start: QPointF
    ) -> None:
        super().__init__(plotter, scene, pane, frame, start)
        self._row = row

    def drag(self, position: QPointF) -> None:
        super().drag(position)
        description = _("Move row {row}", row=self.scene.table.row_labels([self._row])[0])
        self.rehearse(description, partial(sketching.with_row_moved, self._row, self.values_at(self.here)))

    def paint(self, painter: QPainter) -> None:
        if self.has_moved:
            values = self.values_at(self.here)
            _ring(painter, self.here, 9)
            text = ", ".join(value_text(axis.column, values[axis.name]) for axis in self.scene.axes)
            paint_tag(painter, theme(), self.frame, self.here, text)


class MoveCut(Edit):
    def __init__(
        self, grip: Grip, plotter: Plotter, scene: Scene, pane: Pane, frame: Frame, start: QPointF
    ) -> None:
        super().__init__(plotter, scene, pane, frame, start)
        self._grip, self._axis = grip, scene.axes[not grip.is_upright]
        self._choices = pane.model.choices_at(grip.node) if pane.model else None

    def drag(self, position: QPointF) -> None:
        super().drag(position)
        threshold, choices = self.values_at(self.here)[self._axis.name], self._choices
        if choices and self.pane.recipe_id and isinstance(threshold, float):
            settings = choices.with_split(
                Wish(self._axis.name, choices.nearest_threshold(self._axis.name, threshold))
            )
            description = _("Move the cut of node {node}", node=str(self._grip.node + 1))
            self.rehearse(description, partial(sketching.with_settings, self.pane.recipe_id, settings))

    def paint(self, painter: QPainter) -> None:
        shift = self.here - self._grip.line.p1()
        paint_grip(
            painter,
            self._grip.line.translated(*((shift.x(), 0) if self._grip.is_upright else (0, shift.y()))),
        )
        text = value_text(self._axis.column, self.values_at(self.here)[self._axis.name])
        paint_tag(painter, theme(), self.frame, self.here, text)


class Stroke(Edit):
    """Acts at the press, and then at even steps along the drag."""

    def press(self) -> None:
        self._last = self.start
        self.dab([self.start])

    def drag(self, position: QPointF) -> None:
        super().drag(position)
        way = QLineF(self._last, self.here)
        if spots := [
            way.pointAt(n * _STRIDE / way.length()) for n in range(1, int(way.length() // _STRIDE) + 1)
        ]:
            self._last = spots[-1]
            self.dab(spots)

    def dab(self, spots: list[QPointF]) -> None:
        raise NotImplementedError


class Paint(Stroke):
    """A click puts one point exactly there, and a drag scatters them."""

    def __init__(
        self, answer: Value, plotter: Plotter, scene: Scene, pane: Pane, frame: Frame, start: QPointF
    ) -> None:
        super().__init__(plotter, scene, pane, frame, start)
        self._rest = {**scene.held, **({scene.table.target.name: answer} if scene.table.target else {})}
        self._cases: list[sketching.Case] = []
        plotter.choose(hidden=plotter.options.hidden - {answer})
        self._scatter = np.random.default_rng(len(scene.table))

    def dab(self, spots: list[QPointF]) -> None:
        for spot in spots:
            offset = QPointF(*self._scatter.normal(0, BRUSH / 2.2, 2)) if self._cases else QPointF()
            self._cases.append(self._rest | self.values_at(self.frame.nearest_inside(spot + offset)))
        description = counted("Paint a point", "Paint {n} points", len(self._cases)).text()
        self.rehearse(description, partial(sketching.with_rows_added, tuple(self._cases)))


class Erase(Stroke):
    _rows: Ints = np.empty(0, np.intp)

    def dab(self, spots: list[QPointF]) -> None:
        cloud = self.scene.cloud
        rows = np.union1d(
            self._rows, cloud.rows[np.concatenate([cloud.around(self.frame, s, BRUSH)[0] for s in spots])]
        )
        if len(rows) > len(self._rows):
            self._rows = rows
            self.plotter.rehearse(partial(sketching.without_rows, rows))

    def release(self) -> None:
        if len(self._rows):
            erase(self.plotter, self._rows)

    def paint(self, painter: QPainter) -> None:
        _ring(painter, self.here, BRUSH)


Starter = Callable[[Plotter, Scene, Pane, Frame, QPointF], Gesture]


def erase(plotter: Plotter, rows: Ints) -> None:
    plotter.session.selection.choose_rows(np.empty(0, np.intp))  # their places are about to change
    description = counted("Erase a point", "Erase {n} points", len(rows)).text()
    plotter.perform(description, partial(sketching.without_rows, rows))


def paint_grip(painter: QPainter, line: QLineF) -> None:
    painter.setPen(QPen(theme().colour("accent"), 3))
    painter.drawLine(line)


def paint_brush(painter: QPainter, centre: QPointF) -> None:
    _ring(painter, centre, BRUSH)


def _ring(painter: QPainter, centre: QPointF, radius: float) -> None:
    painter.setPen(QPen(theme().colour("ink"), 1.2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(centre, radius, radius)
