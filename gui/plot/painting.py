"""How a scene looks, on the screen and in a file alike."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPen

from gui.frame import Frame
from gui.plot.captions import answer_to
from gui.plot.marking import MarkPainter
from gui.plot.scene import Pane, Scene
from gui.plot.sheet import Sheet
from gui.theme import Theme

_ALIGN = Qt.AlignmentFlag
_STALE_OPACITY = 0.3
_MOST_MAGNIFIED = 40  # past this, the old regions are no guide to the new
MARKER_REACH = 11


@dataclass(frozen=True, eq=False)
class ScenePainter:
    painter: QPainter
    theme: Theme
    scene: Scene
    sheet: Sheet
    fades_stale: bool = False
    is_for_file: bool = False

    def paint(self) -> None:
        painter = self.painter
        for pane, frame in zip(self.scene.panes, self.sheet.frames, strict=True):
            self._axes(pane, frame)
            painter.save()
            painter.setClipRect(frame.rect)
            self._regions(pane, frame)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            marks = MarkPainter(painter, self.theme, self.scene, pane, frame)
            marks.paint_under_the_points()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, self.is_for_file)
            pane.points.paint(painter, self.theme, frame, self.is_for_file)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            marks.paint_over_the_points()
            self._query(pane, frame)
            painter.restore()

    def _regions(self, pane: Pane, frame: Frame) -> None:
        if (
            pane.regions
            and (box := frame.box(pane.regions.spans)).width() < _MOST_MAGNIFIED * frame.rect.width()
        ):
            self.painter.setOpacity(_STALE_OPACITY if pane.is_stale and self.fades_stale else 1)
            self.painter.drawImage(
                frame.rect if pane.regions.spans == frame.spans else box, pane.regions.image
            )
            self.painter.setOpacity(1)

    def _axes(self, pane: Pane, frame: Frame) -> None:
        painter, rect, sheet = self.painter, frame.rect, self.sheet
        place, line = self.scene.panes.index(pane), QFontMetricsF(painter.font()).height()
        painter.setPen(self.theme.colour("line"))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(rect + QMarginsF(1, 1, 0, 0))
        if place + sheet.columns >= len(sheet.frames):
            self._scale_across(frame)
        if place % sheet.columns == 0:
            self._scale_up(frame)
        if len(self.scene.panes) > 1:
            self._title(pane, QRectF(rect.left(), rect.top() - line - 2, rect.width(), line))

    def _scale_across(self, frame: Frame) -> None:
        painter, rect, metrics = self.painter, frame.rect, QFontMetricsF(self.painter.font())
        line, axis, ticks = metrics.height(), self.scene.axes[0], self.sheet.across
        painter.setPen(self.theme.colour("muted"))
        for position, text in ticks:
            text = text if axis.is_number else _fitted(text, metrics, rect.width() / len(ticks) - 4)
            x, half = frame.pixels(position, 0.0)[0], metrics.horizontalAdvance(text) / 2 + 1
            painter.drawLine(QLineF(x, rect.bottom(), x, rect.bottom() + 3))
            box = QRectF(min(x, rect.right() + 10 - half) - half, rect.bottom() + 3, 2 * half, line)
            painter.drawText(box, _ALIGN.AlignCenter, text)
        painter.setPen(self.theme.colour("ink"))
        under = QRectF(rect.left(), rect.bottom() + line + 4, rect.width(), line)
        painter.drawText(under, _ALIGN.AlignCenter, _fitted(axis.name, metrics, rect.width()))

    def _scale_up(self, frame: Frame) -> None:
        painter, rect, metrics = self.painter, frame.rect, QFontMetricsF(self.painter.font())
        line, margin = metrics.height(), self.sheet.left_margin
        painter.setPen(self.theme.colour("muted"))
        for position, text in self.sheet.up:
            y, room = frame.pixels(0.0, position)[1], margin - line - 7
            painter.drawLine(QLineF(rect.left() - 4, y, rect.left() - 1, y))
            box = QRectF(rect.left() - 6 - room, max(y - line / 2, rect.top() - 4), room, line)
            painter.drawText(box, _ALIGN.AlignRight, _fitted(text, metrics, room))
        painter.save()
        painter.setPen(self.theme.colour("ink"))
        painter.translate(rect.left() - margin + 1, rect.bottom())
        painter.rotate(-90)
        name = _fitted(self.scene.axes[1].name, metrics, rect.height())
        painter.drawText(QRectF(0, 0, rect.height(), line), _ALIGN.AlignCenter, name)
        painter.restore()

    def _title(self, pane: Pane, box: QRectF) -> None:
        painter, bold = self.painter, QFont(self.painter.font())
        bold.setWeight(QFont.Weight.DemiBold)
        is_chosen = pane is self.scene.chosen_pane and not self.is_for_file
        painter.save()
        painter.setFont(bold)
        painter.setPen(self.theme.colour("accent" if is_chosen else "ink"))
        painter.drawText(box, _ALIGN.AlignLeft, pane.title)
        painter.restore()

    def _query(self, pane: Pane, frame: Frame) -> None:
        if (centre := query_position(self.scene, frame)) is None or self.scene.request.query is None:
            return
        painter, theme = self.painter, self.theme
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for colour, width in (("paper", 4.5), ("ink", 1.8)):
            painter.setPen(QPen(theme.colour(colour), width))
            painter.drawEllipse(centre, 6.5, 6.5)
            for way in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
                painter.drawLine(centre + way * 3, centre + way * MARKER_REACH)
        if pane.model:
            paint_tag(painter, theme, frame, centre, answer_to(pane.model, self.scene.request.query))


def query_position(scene: Scene, frame: Frame) -> QPointF | None:
    """On an axis that is no input, the marker lies in the middle."""
    if (query := scene.request.query) is None:
        return None
    x, y = (
        axis.position_of(query[axis.name]) if axis.name in query else sum(span) / 2
        for axis, span in zip(scene.axes, frame.spans, strict=True)
    )
    return centre if not np.isnan(x + y) and frame.rect.contains(centre := frame.point(x, y)) else None


def paint_tag(painter: QPainter, theme: Theme, frame: Frame, beside: QPointF, text: str) -> None:
    metrics = QFontMetricsF(painter.font())
    text = _fitted(text, metrics, frame.rect.width() - 14)
    box = QRectF(0, 0, metrics.horizontalAdvance(text) + 12, metrics.height() + 4)
    box.moveBottomLeft(beside + QPointF(10, -8))
    if box.right() > frame.rect.right():
        box.moveLeft(max(beside.x() - 10 - box.width(), frame.rect.left() + 1))
    if box.top() < frame.rect.top():
        box.moveTop(beside.y() + 8)
    painter.setPen(theme.colour("muted"))
    painter.setBrush(theme.colour("paper"))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(theme.colour("ink"))
    painter.drawText(box, _ALIGN.AlignCenter, text)


def _fitted(text: str, metrics: QFontMetricsF, room: float) -> str:
    return metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideMiddle, room + 1)
