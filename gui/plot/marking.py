"""Drawing what a model, or a step of its working, marks on the plot."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from engine.arrays import Floats
from engine.working.marks import Area, Centre, Cut, Rings
from gui.frame import Frame
from gui.markers import paint_marker
from gui.plot.scene import Pane, Scene
from gui.theme import Theme, class_colour

MOST_RINGS = 1000  # more would hide the points
_RING, _CENTRE = 7.5, 17  # pixels
_FARTHEST = 1e5  # pixels; Qt stalls on longer lines


@dataclass(frozen=True, eq=False)
class MarkPainter:
    painter: QPainter
    theme: Theme
    scene: Scene
    pane: Pane
    frame: Frame

    def paint_under_the_points(self) -> None:
        painter, pane = self.painter, self.pane
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(self.theme.colour("accent"), 1.5, Qt.PenStyle.DashLine))
        for grip in pane.regions.chosen_by_hand(self.frame) if pane.regions else ():
            painter.drawLine(grip.line)
        for lines, pieces in pane.traced:
            painter.setPen(QPen(self._colour(lines.of_class), 1.7 if lines.is_bold else 1))
            ends = np.array([*self.frame.pixels(*pieces.T[:2]), *self.frame.pixels(*pieces.T[2:])]).T
            painter.drawLines(
                [QLineF(*line) for line in ends[(np.abs(ends) < _FARTHEST).all(axis=1)].tolist()]
            )
        for mark in pane.marks:
            if isinstance(mark, Area) and mark.conditions:
                self._area(mark)
            elif isinstance(mark, Cut):
                style = Qt.PenStyle.SolidLine if mark.is_final else Qt.PenStyle.DashLine
                painter.setPen(
                    QPen(
                        self.theme.colour("muted" if mark.is_faint else "ink"),
                        1 if mark.is_faint else 2,
                        style,
                    )
                )
                for line in self._lines_of(mark):
                    painter.drawLine(line)
            elif isinstance(mark, Rings) and len(mark.rows) <= MOST_RINGS:
                self._rings(mark)

    def paint_over_the_points(self) -> None:
        for mark in self.pane.marks:
            if isinstance(mark, Centre) and (centre := self._position(mark.at)) and self.pane.model:
                shape = self.pane.model.data.class_places[mark.of_class]
                paint_marker(self.painter, self.theme, centre, _CENTRE + 5, shape, self.theme.colour("ink"))
                paint_marker(
                    self.painter, self.theme, centre, _CENTRE - 1, shape, self._colour(mark.of_class)
                )

    def _colour(self, of_class: int | None) -> QColor:
        model = self.pane.model
        return (
            self.theme.colour("ink")
            if of_class is None or model is None
            else class_colour(model.data.class_places[of_class])
        )

    def _position(self, case: Floats) -> QPointF | None:
        """Of encoded inputs."""
        if self.pane.model is None:
            return None
        schema, found = self.pane.model.data.schema, []
        for axis in self.scene.axes:
            if (
                (place := axis.input_of(schema)) is None
                or np.isnan(code := case[place])
                or (code < 0 and not axis.is_number)
            ):
                return None
            found.append(code if axis.is_number else axis.position_of(schema.features[place].text(code)))
        position = self.frame.point(*found)
        return position if position.manhattanLength() < _FARTHEST else None

    def _rings(self, rings: Rings) -> None:
        cloud, painter = self.scene.cloud, self.painter
        xs, ys = cloud.pixels(self.frame, np.flatnonzero(np.isin(cloud.rows, rings.rows)))
        case = None if rings.case is None else self._position(rings.case)
        painter.setPen(QPen(self.theme.colour("ink" if case else "muted"), 1))
        for point in map(
            QPointF, xs.clip(-_FARTHEST, _FARTHEST).tolist(), ys.clip(-_FARTHEST, _FARTHEST).tolist()
        ):
            painter.drawEllipse(point, _RING, _RING)
            if case is not None:
                painter.drawLine(case, point)

    def _area(self, area: Area) -> None:
        self.painter.setPen(QPen(self.theme.colour("accent"), 2))
        wide, tall = (
            axis.spans(area.conditions, span)
            for axis, span in zip(self.scene.axes, self.frame.spans, strict=True)
        )
        for spans in ((xs, ys) for xs in wide for ys in tall):
            self.painter.drawRect(self.frame.box(spans))

    def _lines_of(self, cut: Cut) -> Iterator[QLineF]:
        frame = self.frame
        (across, up), (wide, tall) = self.scene.axes, frame.spans
        for x in (x for x in across.edges(cut.edge) if wide[0] <= x <= wide[1]):
            yield from (QLineF(frame.point(x, a), frame.point(x, b)) for a, b in up.spans(cut.within, tall))
        for y in (y for y in up.edges(cut.edge) if tall[0] <= y <= tall[1]):
            yield from (
                QLineF(frame.point(a, y), frame.point(b, y)) for a, b in across.spans(cut.within, wide)
            )
