"""The plot as a picture, with its legend and caption. Its regions are worked out afresh for the size."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QPainter
from PySide6.QtWidgets import QWidget

from engine.messages import _
from engine.methods.model import Model
from engine.progress import unwatched
from engine.project.project import Project
from gui.form_dialog import FormDialog
from gui.frame import Spans
from gui.look import exact_font
from gui.pictures import image_of, picture_bytes
from gui.plot.captions import caption
from gui.plot.painting import ScenePainter
from gui.plot.scene import Options, Request, Scene, first_axes
from gui.plot.sheet import Sheet
from gui.plot.staging import Memory, scene_for, with_regions
from gui.results import Outcome
from gui.theme import LIGHT
from gui.widgets import label

USUAL_SIZE = QSize(1800, 1200)
_SIZE_IN_A_REPORT = QSize(1600, 1000)
_NATURAL_SIDE = 600  # pixels; a larger picture is this one magnified
_SIDES = (400, 6000)
_MOST_LEGEND_LINES, _MOST_HELD_VALUES = 12, 12
_VECTOR_DENSITY = 3  # of the regions, which are a picture in any kind of file


@dataclass(frozen=True, eq=False)
class Picture:
    """Safe to use off the GUI thread."""

    scene: Scene
    spans: Spans
    size: QSize

    def image(self) -> QImage:
        return image_of(self._page, self._scale, lambda painter: self._paint(painter, self._scale))

    def as_file(self, suffix: str) -> bytes:
        scale, density = (self._scale, self._scale) if suffix == ".png" else (1, _VECTOR_DENSITY)
        return picture_bytes(
            suffix, _("Plot"), self._page, scale, lambda painter: self._paint(painter, density)
        )

    @property
    def _scale(self) -> float:
        return max(1, min(self.size.width(), self.size.height()) / _NATURAL_SIDE)

    @property
    def _page(self) -> QSizeF:
        return QSizeF(self.size) / self._scale

    def _paint(self, painter: QPainter, density: float) -> None:
        scene, metrics = self.scene, QFontMetricsF(font := exact_font(14))
        area = QRectF(0, 0, self._page.width(), self._page.height()) - QMarginsF(12, 10, 12, 8)
        painter.setFont(font)
        painter.save()
        painter.translate(area.topLeft())
        scene.key.paint(painter, LIGHT, area.width(), _MOST_LEGEND_LINES)
        painter.restore()
        painter.save()
        painter.setFont(exact_font(12))
        painter.setPen(LIGHT.colour("muted"))
        flags, text = (
            Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap,
            caption(scene, _MOST_HELD_VALUES),
        )
        painter.drawText(area, flags, text)
        under = painter.boundingRect(area, flags, text).height()
        painter.restore()
        area -= QMarginsF(0, scene.key.height(metrics, area.width(), _MOST_LEGEND_LINES) + 4, 0, under + 2)
        sheet = Sheet.of(area, len(scene.panes), scene.axes, self.spans, metrics)
        scene = with_regions(scene, sheet.frames[0], density, LIGHT, Memory())
        ScenePainter(painter, LIGHT, scene, sheet, is_for_file=True).paint()


def plot_for_report(project: Project, recipe_id: int, model: Model, options: Options) -> bytes:
    """All points, on the user's axes if there are any. It does not need the plot to be on show."""
    names = options.names
    if len(names) < 2 or not set(names) <= set(project.table.names):
        names = first_axes(project.table, model)
    options = replace(options, names=names, hidden=frozenset())
    request = Request(
        project, options, {recipe_id: Outcome(model)}, recipe_id, np.empty(0, np.intp), None, None, None, None
    )
    scene = scene_for(request, None, Memory(), unwatched)
    return Picture(scene, (scene.axes[0].full_span, scene.axes[1].full_span), _SIZE_IN_A_REPORT).as_file(
        ".png"
    )


class SizeDialog(FormDialog[QSize]):
    def __init__(self, parent: QWidget, size: QSize, done: Callable[[QSize], object]) -> None:
        super().__init__(parent, _("Save the plot"), _("Choose a file…"), done)
        self._width = self.add_spinner(_("Width in pixels"), *_SIDES, size.width())
        self._height = self.add_spinner(_("Height in pixels"), *_SIDES, size.height())
        self.form.addRow(label(_("An SVG or a PDF takes only its shape from these."), "muted", wraps=True))
        self.present()

    def outcome(self) -> QSize:
        return QSize(self._width.value(), self._height.value())
