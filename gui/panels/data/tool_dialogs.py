"""The dialogs of the column tools. Each ends in a new table."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from engine.data import transforms
from engine.data.column import Column
from engine.data.table import Table
from engine.errors import DataError
from engine.formatting import format_exact
from engine.messages import _, counted, format_argument, message
from engine.preprocessing.sampling import stratified_sample
from gui.widgets.factories import make_label
from gui.widgets.form_dialog import MAX_SEED, FormDialog, parse_numbers

TableCallback = Callable[[Table], object]
MAX_CATEGORIES_LISTED = 1000


class _RenameTable(QTableWidget):
    """Things with their counts of rows, each with a name to type over."""

    def __init__(self, thing: str, name: str) -> None:
        super().__init__(0, 3)
        self.setAccessibleName(name)
        self.setHorizontalHeaderLabels([thing, _("Rows"), name])
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.verticalHeader().hide()
        self.setEditTriggers(self.EditTrigger.AllEditTriggers)
        self.setTabKeyNavigation(False)

    def set_items(self, things: Sequence[str], counts: Sequence[int]) -> None:
        """A name that the user has typed stays, as long as the number of things does."""
        pairs = zip(self._texts(0), self.names(), strict=True) if self.rowCount() == len(things) else ()
        typed = {row: name for row, (thing, name) in enumerate(pairs) if name != thing}
        self.setRowCount(len(things))
        for row, (thing, count) in enumerate(zip(things, counts, strict=True)):
            for column, text in enumerate([thing, format_argument(count), typed.get(row, thing)]):
                self.setItem(row, column, item := QTableWidgetItem(text))
                if column < 2:
                    item.setFlags(Qt.ItemFlag.NoItemFlags)
                    item.setForeground(self.palette().placeholderText())

    def names(self) -> list[str]:
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)
        return self._texts(2)

    def _texts(self, column: int) -> list[str]:
        return [self.model().index(row, column).data() or "" for row in range(self.rowCount())]


class BandsDialog(FormDialog[Table]):
    def __init__(self, parent: QWidget, table: Table, column: Column, done: TableCallback) -> None:
        super().__init__(parent, _("Cut “{name}” into bands", name=column.name), _("Make the bands"), done)
        self._table, self._column = table, column
        self._way = self.add_combo_box(_("Cut by"), [_("Equal width"), _("Equal count"), _("Typed edges")])
        self._count = self.add_spin_box(_("Bands"), 2, 50, 3)
        self._edges = self.add_line_edit(_("Edges"), hint="30, 50")
        self._side = self.add_combo_box(
            _("A value on an edge"), [_("Goes in the band below"), _("Goes in the band above")]
        )
        self._names = _RenameTable(_("Band"), _("Name"))
        self.form.addRow(self._names)
        self.form.addRow(
            make_label(
                _("The bands become a new column. The numbers stay in the table, ignored."),
                "muted",
                wraps=True,
            )
        )
        self.lay_out_and_open()

    def update_preview(self) -> None:
        if self._edges.isModified():
            self._edges.setModified(False)
            self._way.setCurrentIndex(2)
        self._count.setEnabled((way := self._way.currentIndex()) != 2)
        if way != 2:
            edges = (transforms.equal_width_edges, transforms.equal_frequency_edges)[way](
                self._column, self._count.value()
            )
            self._edges.setText(", ".join(map(format_exact, edges)))
        edges, goes_up = parse_numbers(self._edges.text()), bool(self._side.currentIndex())
        counts = np.bincount(
            transforms.assign_bins(self._column, edges, goes_up) + 1, minlength=len(edges) + 2
        )
        self._names.set_items(transforms.default_bin_names(edges, goes_up), counts[1:].tolist())

    def build_value(self) -> Table:
        edges, goes_up = parse_numbers(self._edges.text()), bool(self._side.currentIndex())
        return transforms.add_binned_column(
            self._table, self._column.name, edges, self._names.names(), goes_up
        )


class CategoriesDialog(FormDialog[Table]):
    def __init__(self, parent: QWidget, table: Table, column: Column, done: TableCallback) -> None:
        super().__init__(parent, _("The categories of “{name}”", name=column.name), _("Rename"), done)
        self._table, self._column = table, column
        self._names = _RenameTable(_("Old name"), _("New name"))
        counts = dict(zip(column.labels, np.bincount(column.non_missing_values).tolist(), strict=False))
        self._names.set_items(column.categories, [counts[name] for name in column.categories])
        self.form.addRow(make_label(_("To merge categories, give them the same name."), "muted", wraps=True))
        self.form.addRow(self._names)
        self.lay_out_and_open()

    def build_value(self) -> Table:
        new_names = dict(zip(self._column.categories, self._names.names(), strict=True))
        return transforms.rename_categories(self._table, self._column.name, new_names)


class MissingValuesDialog(FormDialog[Table]):
    def __init__(self, parent: QWidget, table: Table, column: Column, done: TableCallback) -> None:
        super().__init__(parent, _("The gaps in “{name}”", name=column.name), _("Apply"), done)
        name, filling = column.name, transforms.FillStrategy
        typical = {
            filling.MEAN: message("Fill with the mean"),
            filling.MEDIAN: message("Fill with the median"),
        }
        typical = (typical if column.kind.is_numeric else {}) | {
            filling.MOST_FREQUENT: message("Fill with the commonest value")
        }
        self._ways: dict[str, Callable[[], Table]] = {}
        for way, title in typical.items() if len(column.non_missing_values) else ():
            text = transforms.compute_fill_text(column, way)
            self._ways[_("{label}: {value}", label=title, value=text)] = partial(
                transforms.fill_missing, table, name, text
            )
        self._ways[_("Fill with the value above")] = partial(transforms.forward_fill_missing, table, name)
        self._ways[_("Drop those rows")] = partial(transforms.drop_missing_rows, table, name)
        self._ways[_("Fill with a typed value")] = lambda: transforms.fill_missing(
            table, name, self._value.text()
        )
        self.form.addRow(
            make_label(
                counted("One row has a gap.", "{n} rows have a gap.", int(column.is_missing.sum())).text()
            )
        )
        self._way = self.add_combo_box(_("What to do"), list(self._ways))
        self._value = self.add_line_edit(_("Value"))
        self.lay_out_and_open()

    def update_preview(self) -> None:
        self.form.setRowVisible(self._value, self._way.currentIndex() == len(self._ways) - 1)

    def build_value(self) -> Table:
        return self._ways[self._way.currentText()]()


class RandomSplitDialog(FormDialog[Table]):
    def __init__(self, parent: QWidget, table: Table, done: TableCallback) -> None:
        super().__init__(parent, _("Mark test rows at random"), _("Mark"), done)
        self._table = table
        self._share = self.add_spin_box(_("Test rows (%)"), 1, 99, 30)
        self._seed = self.add_spin_box(_("Seed"), 0, MAX_SEED, 0)
        self.form.addRow(
            make_label(
                _("Each class gives the same share of its rows. All others are marked as train."),
                "muted",
                wraps=True,
            )
        )
        self.lay_out_and_open()

    def build_value(self) -> Table:
        table, target = self._table, self._table.target
        classes = np.zeros(len(table), np.intp) if target is None or target.kind.is_numeric else target.values
        labelled = np.flatnonzero(classes >= 0)
        rows = labelled[stratified_sample(classes[labelled], self._share.value() / 100, self._seed.value())]
        if not 0 < len(rows) < len(labelled):
            raise DataError(
                message("That leaves no row to test, or none to train on."), message("Give another share.")
            )
        return transforms.assign_rows_to_split(
            transforms.assign_rows_to_split(table, np.arange(len(table)), False), rows, True
        )
