"""The dialog that gives each kind of error among many classes its cost."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QScrollArea, QWidget

from engine.arrays import FloatArray
from engine.formatting import format_exact
from engine.messages import _
from engine.models.decision import DEFAULT_ERROR_COST, CostMatrix
from gui.widgets.factories import make_label, make_line_edit, plain_tooltip
from gui.widgets.form_dialog import FormDialog, parse_number

MAX_MATRIX_CLASSES = 30
_MAX_WINDOW_SHARE = 0.7
_FIELD_WIDTH = 8  # in line heights


class CostMatrixDialog(FormDialog[CostMatrix]):
    def __init__(
        self,
        parent: QWidget,
        classes: tuple[str, ...],
        matrix: FloatArray,
        done: Callable[[CostMatrix], object],
    ) -> None:
        super().__init__(parent, _("Cost of each error"), _("Apply"), done)
        self._fields_by_error = {}
        holder = QWidget()
        grid = QGridLayout(holder)
        grid.addWidget(make_label(_("Actual ↓  Predicted →"), "muted"), 0, 0)
        for row, actual in enumerate(classes):
            grid.addWidget(self._make_class_label(actual), 0, row + 1)
            grid.addWidget(self._make_class_label(actual), row + 1, 0)
            for column, predicted in enumerate(classes):
                if row == column:
                    grid.addWidget(make_label("0", "muted"), row + 1, column + 1)
                    continue
                name = _("“{actual}” taken for “{predicted}”", actual=actual, predicted=predicted)
                field = make_line_edit(name, format_exact(matrix[row, column]))
                field.setToolTip(plain_tooltip(name))
                field.setFixedWidth(_FIELD_WIDTH * self.fontMetrics().height())
                field.textEdited.connect(lambda: self.refresh())
                grid.addWidget(field, row + 1, column + 1)
                self._fields_by_error[actual, predicted] = field
        scroll = QScrollArea(widgetResizable=True)
        max_size = self.main_window_size() * _MAX_WINDOW_SHARE
        scroll.setMinimumSize((holder.sizeHint() + QSize(24, 24)).boundedTo(max_size))
        scroll.setWidget(holder)
        self.form.addRow(
            make_label(_("Each row gets the class with the least expected cost."), "muted", wraps=True)
        )
        self.form.addRow(scroll)
        self.lay_out_and_open()

    def build_value(self) -> CostMatrix:
        typed = {error: parse_number(field.text()) for error, field in self._fields_by_error.items()}
        return CostMatrix(
            tuple((*error, cost) for error, cost in typed.items() if cost != DEFAULT_ERROR_COST)
        )

    def _make_class_label(self, name: str) -> QLabel:
        metrics = self.fontMetrics()
        label = make_label(
            metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, _FIELD_WIDTH * metrics.height())
        )
        label.setToolTip(plain_tooltip(name))
        return label
