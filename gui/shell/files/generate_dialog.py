"""The dialog that generates a synthetic table, with a preview that follows the form."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.data.addresses import column_letters
from engine.data.parsing import normalise_text
from engine.data.synthetic import GAUSSIAN_TITLE, SYNTHETIC_SHAPES, make_gaussian_table, make_shape_table
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import _, message
from gui.theme.appearance import current_theme
from gui.theme.colours import class_colour
from gui.theme.markers import paint_marker
from gui.widgets.form_dialog import MAX_SEED, FormDialog, parse_numbers

_DEFAULT_MEANS = ("0, 0", "3, 2", "0, 4", "4, -2", "-3, 2")
_MAX_ROWS_PER_CLASS = 500_000
_MAX_ROWS_PREVIEWED = 300


class _ScatterPreview(QWidget):
    """Plots the first two columns, on equal scales so that a covariance is not distorted."""

    def __init__(self) -> None:
        super().__init__()
        self.table: Table | None = None
        self.setMinimumSize(320, 320)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), current_theme().colour("paper"))
            if self.table is None:
                return
            *inputs, classes = (column.values for column in self.table.columns)
            points = np.array([*inputs, np.zeros(len(classes))][:2])  # shape (2, rows); y is 0 for one input
            points -= (points.min(axis=1, keepdims=True) + points.max(axis=1, keepdims=True)) / 2
            points *= (min(self.width(), self.height()) / 2 - 12) / (np.abs(points).max() or 1)
            for x, y, class_index in zip(*points.tolist(), classes.tolist(), strict=True):
                centre = QRectF(self.rect()).center() + QPointF(x, -y)
                paint_marker(painter, current_theme(), centre, 7, class_index, class_colour(class_index))


class GenerateDialog(FormDialog[Table]):
    def __init__(self, parent: QWidget, done: Callable[[Table], object]) -> None:
        super().__init__(parent, _("Generate data"), _("Generate"), done)
        self._shapes = [None, *SYNTHETIC_SHAPES.values()]  # None stands for Gaussian classes
        self._shape = self.add_combo_box(
            _("Shape"), [str(shape.title if shape else GAUSSIAN_TITLE) for shape in self._shapes]
        )
        self._rows = self.add_spin_box(_("Rows per class"), 1, _MAX_ROWS_PER_CLASS, 100)
        self._seed = self.add_spin_box(_("Seed"), 0, MAX_SEED, 0)
        self._noise = self.add_line_edit(_("Noise"), "0.15")
        self._classes = self.add_spin_box(_("Number of classes"), 2, len(_DEFAULT_MEANS), 2)
        self._gaussians = [
            (
                self.add_line_edit(_("Mean of {name}", name=column_letters(class_index)), mean),
                self.add_line_edit(_("Covariance of {name}", name=column_letters(class_index)), "1, 0; 0, 1"),
            )
            for class_index, mean in enumerate(_DEFAULT_MEANS)
        ]
        self._preview = _ScatterPreview()
        self.lay_out_and_open(beside=self._preview)

    def update_preview(self) -> None:
        is_gaussian = self._shape.currentIndex() == 0
        self.form.setRowVisible(self._noise, not is_gaussian)
        self.form.setRowVisible(self._classes, is_gaussian)
        for class_index, boxes in enumerate(self._gaussians):
            for box in boxes:
                self.form.setRowVisible(box, is_gaussian and class_index < self._classes.value())
        self._preview.table = None  # it stays empty if the form has an error
        self._preview.update()
        self._preview.table = self._build_table(min(self._rows.value(), _MAX_ROWS_PREVIEWED))

    def build_value(self) -> Table:
        return self._build_table(self._rows.value())

    def _build_table(self, rows: int) -> Table:
        if shape := self._shapes[self._shape.currentIndex()]:
            noise = parse_numbers(self._noise.text())
            if len(noise) != 1 or not 0 <= noise[0] <= 100:
                raise DataError(message("The noise must be one number from 0 to 100."), message("Try 0.15."))
            return make_shape_table(shape, rows, noise[0], self._seed.value())
        boxes = self._gaussians[: self._classes.value()]
        means = [parse_numbers(mean.text()) for mean, _covariance in boxes]
        covariances = [
            [parse_numbers(row) for row in normalise_text(box.text()).strip("; ").split(";")]
            for _mean, box in boxes
        ]
        return make_gaussian_table(means, covariances, rows, self._seed.value())
