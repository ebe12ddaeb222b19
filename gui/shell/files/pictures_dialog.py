"""Choosing the grid for a folder of pictures, with a few of them shown beside their grids."""

from collections.abc import Callable

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.io.pictures.folder import PictureFolder, class_from_path, replace_invalid_characters
from engine.io.pictures.grid import MAX_GRID_SIDE, MIN_GRID_SIDE
from engine.io.pictures.ink import compute_ink_densities
from engine.io.pictures.reader import DecodedPicture, require_grid_within_limits
from engine.messages import _, counted
from gui.theme.appearance import current_theme
from gui.widgets.factories import STRETCH, hbox, make_label, plain_tooltip, vbox
from gui.widgets.form_dialog import FormDialog
from gui.widgets.ink_painting import paint_ink_grid

MAX_PREVIEWS = 6
_ACROSS = 2
_SQUARE, _GAP = 64, 6


class _PictureGridPreview(QWidget):
    """A picture, and its grid."""

    def __init__(self, sample: DecodedPicture) -> None:
        super().__init__()
        self._ink, (height, width) = sample.ink, sample.grey_levels.shape
        self.densities = compute_ink_densities(sample.ink, MIN_GRID_SIDE)
        pixels = round(_SQUARE * self.devicePixelRatioF())
        whole = QImage(sample.grey_levels.data, width, height, width, QImage.Format.Format_Grayscale8).copy()
        self._picture = whole.scaled(
            pixels, pixels, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        self._picture.setDevicePixelRatio(self.devicePixelRatioF())
        self.setFixedSize(2 * (_SQUARE + 2) + _GAP, _SQUARE + 2)
        self.setAccessibleName(name := replace_invalid_characters(sample.file.as_posix()))
        self.setToolTip(plain_tooltip(name))

    def show_grid(self, side: int) -> None:
        self.densities = compute_ink_densities(self._ink, side)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        left = QRect(1, 1, _SQUARE, _SQUARE)
        right = left.translated(_SQUARE + 2 + _GAP, 0)
        place = QRect(left.topLeft(), self._picture.deviceIndependentSize().toSize())
        place.moveCenter(left.center())
        with QPainter(self) as painter:
            for box in (place, right):
                painter.fillRect(box.adjusted(-1, -1, 1, 1), current_theme().colour("line"))
                painter.fillRect(box, current_theme().colour("paper"))
            painter.drawImage(place, self._picture)
            paint_ink_grid(painter, right, self.densities)


class PicturesDialog(FormDialog[int]):
    """Its outcome is the number of cells along a side of the grid."""

    def __init__(
        self,
        parent: QWidget,
        folder: PictureFolder,
        samples: list[DecodedPicture],
        side: int,
        done: Callable[[int], object],
    ) -> None:
        super().__init__(parent, _("Import pictures"), _("Import"), done)
        self._folder, self._pairs = folder, list(map(_PictureGridPreview, samples))
        contents = _(
            "{files}, {folders}",
            files=counted("{n} file", "{n} files", len(folder.files)),
            folders=counted("{n} sub-folder", "{n} sub-folders", len(folder.sub_folders)),
        )
        name = make_label(replace_invalid_characters(folder.path.name), bold=True, wraps=True)
        self.form.addRow(vbox(name, make_label(contents, "muted"), spacing=0))
        self._side = self.add_spin_box(_("Grid size"), MIN_GRID_SIDE, MAX_GRID_SIDE, side)
        self._columns = make_label(wraps=True)
        self.form.addRow(self._columns)
        how = _(
            "Each picture is cropped to its ink and laid on the grid. "
            "A column holds the share of one cell that is inked. The sub-folder’s name is the class."
        )
        self.form.addRow(make_label(how, "muted", wraps=True))
        self.lay_out_and_open(beside=self._gallery(samples), form_width=14)

    def update_preview(self) -> None:
        side = self._side.value()
        self._columns.setText(_("{side} × {side} cells make {n} inputs.", side=side, n=side**2))
        for pair in self._pairs:
            pair.show_grid(side)
        self.build_value()

    def build_value(self) -> int:
        require_grid_within_limits(self._folder, self._side.value())
        return self._side.value()

    def _gallery(self, samples: list[DecodedPicture]) -> QWidget:
        grid = QGridLayout(gallery := QWidget())
        grid.setContentsMargins(0, 3, 0, 3)
        grid.setHorizontalSpacing(20)
        for place, (sample, pair) in enumerate(zip(samples, self._pairs, strict=True)):
            name = class_from_path(sample.file) or _("No class")
            caption = make_label(
                self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, pair.width())
            )
            grid.addWidget(vbox(caption, pair, spacing=2), *divmod(place, _ACROSS))
        return vbox(hbox(gallery, STRETCH), STRETCH)
