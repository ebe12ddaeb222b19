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
_PREVIEWS_PER_ROW = 2
_SQUARE_SIZE = 64
_SPACING = 6


class _PictureGridPreview(QWidget):
    """Shows a picture beside the grid of ink densities that it becomes."""

    def __init__(self, picture: DecodedPicture) -> None:
        super().__init__()
        self._ink = picture.ink
        height, width = picture.grey_levels.shape
        self.densities = compute_ink_densities(picture.ink, MIN_GRID_SIDE)
        pixels = round(_SQUARE_SIZE * self.devicePixelRatioF())
        image = QImage(picture.grey_levels.data, width, height, width, QImage.Format.Format_Grayscale8).copy()
        self._picture = image.scaled(
            pixels, pixels, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        self._picture.setDevicePixelRatio(self.devicePixelRatioF())
        self.setFixedSize(2 * (_SQUARE_SIZE + 2) + _SPACING, _SQUARE_SIZE + 2)
        name = replace_invalid_characters(picture.file.as_posix())
        self.setAccessibleName(name)
        self.setToolTip(plain_tooltip(name))

    def show_grid(self, side: int) -> None:
        self.densities = compute_ink_densities(self._ink, side)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        left = QRect(1, 1, _SQUARE_SIZE, _SQUARE_SIZE)
        right = left.translated(_SQUARE_SIZE + 2 + _SPACING, 0)
        picture_rect = QRect(left.topLeft(), self._picture.deviceIndependentSize().toSize())
        picture_rect.moveCenter(left.center())
        with QPainter(self) as painter:
            for box in (picture_rect, right):
                painter.fillRect(box.adjusted(-1, -1, 1, 1), current_theme().colour("line"))
                painter.fillRect(box, current_theme().colour("paper"))
            painter.drawImage(picture_rect, self._picture)
            paint_ink_grid(painter, right, self.densities)


class PicturesDialog(FormDialog[int]):
    """Asks for the number of cells along a side of the grid."""

    def __init__(
        self,
        parent: QWidget,
        folder: PictureFolder,
        pictures: list[DecodedPicture],
        side: int,
        done: Callable[[int], object],
    ) -> None:
        super().__init__(parent, _("Import pictures"), _("Import"), done)
        self._folder = folder
        self._previews = list(map(_PictureGridPreview, pictures))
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
        explanation = _(
            "Each picture is cropped to its ink and laid on the grid. "
            "A column holds the share of one cell that is inked. The sub-folder’s name is the class."
        )
        self.form.addRow(make_label(explanation, "muted", wraps=True))
        self.lay_out_and_open(beside=self._make_gallery(pictures), form_width=14)

    def update_preview(self) -> None:
        side = self._side.value()
        self._columns.setText(_("{side} × {side} cells make {n} inputs.", side=side, n=side**2))
        for preview in self._previews:
            preview.show_grid(side)
        self.build_value()

    def build_value(self) -> int:
        require_grid_within_limits(self._folder, self._side.value())
        return self._side.value()

    def _make_gallery(self, pictures: list[DecodedPicture]) -> QWidget:
        gallery = QWidget()
        grid = QGridLayout(gallery)
        grid.setContentsMargins(0, 3, 0, 3)
        grid.setHorizontalSpacing(20)
        for index, (picture, preview) in enumerate(zip(pictures, self._previews, strict=True)):
            name = class_from_path(picture.file) or _("No class")
            caption = make_label(
                self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, preview.width())
            )
            grid.addWidget(vbox(caption, preview, spacing=2), *divmod(index, _PREVIEWS_PER_ROW))
        return vbox(hbox(gallery, STRETCH), STRETCH)
