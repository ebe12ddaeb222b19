"""Choosing the grid for a folder of pictures, with a few of them shown beside their grids."""

from collections.abc import Callable

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.messages import _, counted
from engine.table.pictures.folder import Folder, class_of, legible
from engine.table.pictures.grid import LARGEST_SIDE, SMALLEST_SIDE
from engine.table.pictures.importing import Sample, require_room
from engine.table.pictures.ink import densities
from gui.form_dialog import FormDialog
from gui.ink import paint_ink
from gui.look import theme
from gui.widgets import STRETCH, column, label, row, tip

MOST_SAMPLES = 6
_ACROSS = 2
_SQUARE, _GAP = 64, 6


class _Pair(QWidget):
    """A picture, and its grid."""

    def __init__(self, sample: Sample) -> None:
        super().__init__()
        self._ink, (height, width) = sample.ink, sample.greys.shape
        self.densities = densities(sample.ink, SMALLEST_SIDE)
        pixels = round(_SQUARE * self.devicePixelRatioF())
        whole = QImage(sample.greys.data, width, height, width, QImage.Format.Format_Grayscale8).copy()
        self._picture = whole.scaled(
            pixels, pixels, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        self._picture.setDevicePixelRatio(self.devicePixelRatioF())
        self.setFixedSize(2 * (_SQUARE + 2) + _GAP, _SQUARE + 2)
        self.setAccessibleName(name := legible(sample.file.as_posix()))
        self.setToolTip(tip(name))

    def show_grid(self, side: int) -> None:
        self.densities = densities(self._ink, side)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        left = QRect(1, 1, _SQUARE, _SQUARE)
        right = left.translated(_SQUARE + 2 + _GAP, 0)
        place = QRect(left.topLeft(), self._picture.deviceIndependentSize().toSize())
        place.moveCenter(left.center())
        with QPainter(self) as painter:
            for box in (place, right):
                painter.fillRect(box.adjusted(-1, -1, 1, 1), theme().colour("line"))
                painter.fillRect(box, theme().colour("paper"))
            painter.drawImage(place, self._picture)
            paint_ink(painter, right, self.densities)


class PicturesDialog(FormDialog[int]):
    """Its outcome is the number of cells along a side of the grid."""

    def __init__(
        self, parent: QWidget, folder: Folder, samples: list[Sample], side: int, done: Callable[[int], object]
    ) -> None:
        super().__init__(parent, _("Import pictures"), _("Import"), done)
        self._folder, self._pairs = folder, list(map(_Pair, samples))
        contents = _(
            "{files}, {folders}",
            files=counted("{n} file", "{n} files", len(folder.files)),
            folders=counted("{n} sub-folder", "{n} sub-folders", len(folder.sub_folders)),
        )
        name = label(legible(folder.path.name), bold=True, wraps=True)
        self.form.addRow(column(name, label(contents, "muted"), spacing=0))
        self._side = self.add_spinner(_("Grid size"), SMALLEST_SIDE, LARGEST_SIDE, side)
        self._columns = label(wraps=True)
        self.form.addRow(self._columns)
        how = _(
            "Each picture is cropped to its ink and laid on the grid. "
            "A column holds the share of one cell that is inked. The sub-folder’s name is the class."
        )
        self.form.addRow(label(how, "muted", wraps=True))
        self.present(beside=self._gallery(samples), form_width=14)

    def preview(self) -> None:
        side = self._side.value()
        self._columns.setText(_("{side} × {side} cells make {n} inputs.", side=side, n=side**2))
        for pair in self._pairs:
            pair.show_grid(side)
        self.outcome()

    def outcome(self) -> int:
        require_room(self._folder, self._side.value())
        return self._side.value()

    def _gallery(self, samples: list[Sample]) -> QWidget:
        grid = QGridLayout(gallery := QWidget())
        grid.setContentsMargins(0, 3, 0, 3)
        grid.setHorizontalSpacing(20)
        for place, (sample, pair) in enumerate(zip(samples, self._pairs, strict=True)):
            name = class_of(sample.file) or _("No class")
            caption = label(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, pair.width()))
            grid.addWidget(column(caption, pair, spacing=2), *divmod(place, _ACROSS))
        return column(row(gallery, STRETCH), STRETCH)
