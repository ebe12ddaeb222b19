"""The most informative inputs against each other, as a matrix of small plots."""

from dataclasses import dataclass
from itertools import chain, permutations

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from engine.data.column import ColumnRole
from engine.data.row_counts import mask_left_out_rows
from engine.data.table import Table
from engine.messages import _, join_sentences
from engine.preprocessing.pair_ranking import rank_input_pairs
from gui.panels.plot.axes import Axis
from gui.panels.plot.captions import describe_drawn_rows
from gui.panels.plot.cloud import PointCloud
from gui.panels.plot.points import StyledPoints
from gui.panels.plot.points_item import PointsItem
from gui.panels.plot.style import PlotStyle
from gui.panels.plot.view_box import PixelItem, PlotGraphicsView, PlotViewBox, clear_layout
from gui.plotting.view_transform import ViewTransform

_MAX_COLUMNS = 5
_MAX_ROWS = 3000


@dataclass(frozen=True, eq=False)
class PairMatrix:
    """The points of every pair of the most informative inputs. It holds no widget, so a job can build it."""

    axes: list[Axis]  # the first two are the best pair
    points: dict[tuple[int, int], StyledPoints]  # by the indices of the x axis and the y axis
    caption: str

    @classmethod
    def build(cls, table: Table, hidden_classes: frozenset[str]) -> "PairMatrix":
        pairs = rank_input_pairs(table)
        names = list(dict.fromkeys(chain.from_iterable(pairs)))[:_MAX_COLUMNS]
        rows = np.flatnonzero(~mask_left_out_rows(table))
        sample = table.take(np.random.default_rng(0).permutation(rows)[:_MAX_ROWS])
        axes = [Axis.from_column(sample.column(name)) for name in names]
        row_styles = np.zeros(len(sample), np.uint8)
        points = {}
        for x, y in permutations(range(len(axes)), 2):
            cloud = PointCloud.build(axes[x], axes[y], sample.target, hidden_classes)
            points[x, y] = StyledPoints.build(cloud, row_styles)
        if pairs:
            parts = [_("Click a pair to open it. The best is framed.")]
        else:
            parts = [_("Pairs need two inputs and a target.")]
        n_inputs = len(table.columns_with_role(ColumnRole.INPUT))
        if n_inputs > len(names) > 0:
            parts.append(
                _("These are the most telling {shown} of {inputs} inputs.", shown=len(names), inputs=n_inputs)
            )
        parts += describe_drawn_rows(table)
        if len(rows) > len(sample):
            parts.append(
                _("A sample of {drawn} of the {rows} rows is drawn.", drawn=len(sample), rows=len(rows))
            )
        return cls(axes, points, join_sentences(*parts).text())


class _NameItem(PixelItem):
    """Draws a column's name on the diagonal, wrapped to its cell."""

    def __init__(self, view_box: PlotViewBox, name: str, style: PlotStyle) -> None:
        super().__init__(view_box)
        self._text = name.replace("_", "_\u200b")  # a line may break after an underscore
        self._style = style

    def paint_in(self, painter: QPainter, transform: ViewTransform) -> None:
        painter.setFont(self._style.font)
        painter.setPen(self._style.theme.colour("ink"))
        painter.drawText(transform.rect, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._text)


class PairMatrixView(PlotGraphicsView):
    """Shows a `PairMatrix` as a grid of small plots, and reports the one that is clicked."""

    pair_chosen = Signal(str, str)  # the columns for x and y

    def __init__(self) -> None:
        super().__init__(_("All pairs"))
        self.matrix: PairMatrix | None = None
        self.cells: dict[tuple[int, int], PlotViewBox] = {}
        self._grid = pg.GraphicsLayout()
        self._grid.setContentsMargins(6, 4, 6, 4)
        self._grid.setSpacing(4)
        self.setCentralItem(self._grid)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def show_matrix(self, matrix: PairMatrix | None) -> None:
        self.matrix = matrix
        self.redraw()

    def redraw(self) -> None:
        style = self.plot_style()
        self.setBackground(style.theme.paper)
        clear_layout(self._grid)
        self.cells = {}
        if self.matrix is None:
            return
        axes = self.matrix.axes
        for index, axis in enumerate(axes):
            diagonal = PlotViewBox(None, is_interactive=False)
            _NameItem(diagonal, axis.name, style)
            self._grid.addItem(diagonal, index, index)
        for (x, y), points in self.matrix.points.items():
            is_best = {x, y} == {0, 1}
            border = pg.mkPen(style.theme.accent, width=2) if is_best else style.theme.line
            cell = PlotViewBox(border, is_interactive=False)
            cell.set_view_range((axes[x].full_span, axes[y].full_span))
            PointsItem(cell, style, max_markers=0).set_points(points)
            self._grid.addItem(cell, y, x)
            self.cells[x, y] = cell

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        for (x, y), cell in self.cells.items():
            if self.matrix and cell.view_transform.rect.contains(event.position()):
                self.pair_chosen.emit(self.matrix.axes[x].name, self.matrix.axes[y].name)
