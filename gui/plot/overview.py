"""The most telling inputs against each other, as a matrix of small plots."""

from dataclasses import dataclass
from itertools import chain, permutations

import numpy as np
from PySide6.QtCore import QMarginsF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engine.features.views import ranked_pairs
from engine.messages import _, sentences
from engine.table.column import Role
from engine.table.table import Table
from gui.frame import Frame
from gui.look import theme
from gui.plot.axes import Axis
from gui.plot.cloud import Cloud
from gui.plot.points import Points
from gui.widgets import set_type

_MOST_COLUMNS = 5
_MOST_ROWS = 3000


@dataclass(frozen=True, eq=False)
class Matrix:
    axes: list[Axis]
    points: dict[tuple[int, int], Points]  # by the axes across and up
    best: set[str]
    caption: str

    @classmethod
    def of(cls, table: Table, hidden: frozenset[str]) -> "Matrix":
        pairs, inputs, rows = ranked_pairs(table), len(table.with_role_of(Role.INPUT)), len(table)
        names = list(dict.fromkeys(chain.from_iterable(pairs)))[:_MOST_COLUMNS]
        table = table.take(np.random.default_rng(0).permutation(rows)[:_MOST_ROWS])
        axes, target = [Axis.of(table.column(name)) for name in names], table.target
        has_classes, looks = target is None or not target.kind.is_ordered, np.zeros(len(table), np.uint8)
        points = {
            (a, b): Points.of(Cloud.of(axes[a], axes[b], target, hidden), has_classes, looks)
            for a, b in permutations(range(len(axes)), 2)
        }
        said = [
            _("Click a pair to open it. The best is framed.")
            if pairs
            else _("Pairs need two inputs and a target.")
        ]
        if inputs > len(names) > 0:
            said.append(
                _("These are the most telling {shown} of {inputs} inputs.", shown=len(names), inputs=inputs)
            )
        if rows > len(table):
            said.append(_("A sample of {drawn} of the {rows} rows is drawn.", drawn=len(table), rows=rows))
        return cls(axes, points, set(names[:2]), sentences(*said).text())


class Overview(QWidget):
    pair_chosen = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.matrix: Matrix | None = None
        self.setAccessibleName(_("All pairs"))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        set_type(self, 0.92)

    def show_matrix(self, matrix: Matrix | None) -> None:
        self.matrix = matrix
        self.update()

    def cell(self, across: int, up: int) -> QRectF:
        count = max(len(self.matrix.axes), 1) if self.matrix else 1
        width, height = (self.width() - 8) / count, (self.height() - 4) / count
        return QRectF(QRectF(4 + across * width, 2 + up * height, width, height).toRect()) - QMarginsF(
            2, 2, 2, 2
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        if (matrix := self.matrix) is None:
            return
        with QPainter(self) as painter:
            painter.setPen(theme().colour("ink"))
            for place, axis in enumerate(matrix.axes):
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.cell(place, place), flags, axis.name.replace("_", "_\u200b"))
            for (a, b), points in matrix.points.items():
                across, up, cell = matrix.axes[a], matrix.axes[b], self.cell(a, b)
                is_best = {across.name, up.name} == matrix.best
                painter.setClipRect(cell + QMarginsF(2, 2, 2, 2))
                painter.setPen(
                    QPen(theme().colour("accent"), 2) if is_best else QPen(theme().colour("line"), 1)
                )
                painter.drawRect(cell)
                painter.setClipRect(cell)
                points.paint_dots(painter, theme(), Frame(cell, (across.full_span, up.full_span)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if matrix := self.matrix:
            for a, b in matrix.points:
                if self.cell(a, b).contains(event.position()):
                    self.pair_chosen.emit(matrix.axes[a].name, matrix.axes[b].name)
