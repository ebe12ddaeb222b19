"""A graph on the screen. It opens whole, and grows to a size that can be read when a step points into it."""

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from engine.messages import _
from engine.working.step import Graph
from gui.look import theme
from gui.tree.graph_drawing import GraphDrawing
from gui.widgets import action, label, row, stack_in, tool_button

_READABLE, _LARGEST_FIT, _LARGEST = 0.75, 1.3, 3
_ZOOM_STEP = 1.25


class GraphPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.view, self._meaning = GraphView(), label(look="muted", wraps=True)
        self._meaning.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setAccessibleName(_("Picture of the model"))
        self._scroll.setWidget(self.view)
        tools = (
            action(self, _("Zoom out"), lambda: self._zoom(self.view.scale / _ZOOM_STEP), "zoom-out"),
            action(
                self, _("Zoom in"), lambda: self._zoom(min(self.view.scale * _ZOOM_STEP, _LARGEST)), "zoom-in"
            ),
            action(self, _("Fit to the window"), lambda: self._zoom(0), "fit"),
        )
        bar = row(self._meaning, *map(tool_button, tools), margins=(8, 2), spacing=0)
        stack_in(self, bar, self._scroll, grows=self._scroll)

    def show_graph(self, graph: Graph | None) -> None:
        self._meaning.setText(str(graph.meaning) if graph else "")
        self.view.show_graph(graph)
        self._zoom(_READABLE if graph and graph.current is not None else 0)

    def _zoom(self, scale: float) -> None:
        """It never gets smaller than what fits."""
        if (drawing := self.view.drawing) and (graph := self.view.graph):
            self.view.setMinimumSize(QSize(1, 1).expandedTo((drawing.bounds.size() * scale).toSize()))
            self.view.resize(self.view.minimumSize().expandedTo(self._scroll.viewport().size()))
            self.view.least_scale = scale
            centre = self.view.centre_of(graph.current or 0).toPoint()
            self._scroll.ensureVisible(centre.x(), centre.y(), 120, 80)
            self.view.update()


class GraphView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.graph: Graph | None = None
        self.drawing: GraphDrawing | None = None
        self.least_scale = 0.0

    def show_graph(self, graph: Graph | None) -> None:
        self.graph, self.drawing = graph, GraphDrawing(graph) if graph else None
        self.setAccessibleName(str(graph.meaning) if graph else "")

    @property
    def scale(self) -> float:
        bounds = self.drawing.bounds if self.drawing else QRectF(self.rect())
        fit = min(self.width() / bounds.width(), self.height() / bounds.height(), _LARGEST_FIT)
        return max(fit, self.least_scale)

    def centre_of(self, node: int) -> QPointF:
        assert self.drawing is not None
        box = self.drawing.boxes.get(node, self.drawing.boxes[0])
        return QRectF(self.rect()).center() + (box.center() - self.drawing.bounds.center()) * self.scale

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme().colour("paper"))
            if self.drawing:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.translate(self.centre_of(0))
                painter.scale(self.scale, self.scale)
                self.drawing.paint(painter, theme())
