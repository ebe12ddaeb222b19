"""The dialogs of the column tools. Each produces a new table."""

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
_EQUAL_WIDTH, _EQUAL_COUNT, _TYPED_EDGES = range(3)  # the items of “Cut by”


class _RenameTable(QTableWidget):
    """Lists names with their counts of rows, each beside a new name that can be edited."""

    def __init__(self, old_title: str, new_title: str) -> None:
        super().__init__(0, 3)
        self.setAccessibleName(new_title)
        self.setHorizontalHeaderLabels([old_title, _("Rows"), new_title])
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.verticalHeader().hide()
        self.setEditTriggers(self.EditTrigger.AllEditTriggers)
        self.setTabKeyNavigation(False)

    def set_items(self, old_names: Sequence[str], counts: Sequence[int]) -> None:
        """List these names. A new name that the user has typed stays, unless the number of names changes."""
        pairs = zip(self._texts(0), self.names(), strict=True) if self.rowCount() == len(old_names) else ()
        typed = {row: name for row, (old_name, name) in enumerate(pairs) if name != old_name}
        self.setRowCount(len(old_names))
        for row, (old_name, count) in enumerate(zip(old_names, counts, strict=True)):
            for column, text in enumerate([old_name, format_argument(count), typed.get(row, old_name)]):
                item = QTableWidgetItem(text)
                self.setItem(row, column, item)
                if column < 2:
                    item.setFlags(Qt.ItemFlag.NoItemFlags)
                    item.setForeground(self.palette().placeholderText())

    def names(self) -> list[str]:
        """Return the new names, including one that is still being typed."""
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)
        return self._texts(2)

    def _texts(self, column: int) -> list[str]:
        return [self.model().index(row, column).data() or "" for row in range(self.rowCount())]


class BandsDialog(FormDialog[Table]):
    def __init__(self, parent: QWidget, table: Table, column: Column, done: TableCallback) -> None:
        super().__init__(parent, _("Cut “{name}” into bands", name=column.name), _("Make the bands"), done)
        self._table = table
        self._column = column
        self._strategy = self.add_combo_box(
            _("Cut by"), [_("Equal width"), _("Equal count"), _("Typed edges")]
        )
        self._count = self.add_spin_box(_("Bands"), 2, 50, 3)
        self._edges = self.add_line_edit(_("Edges"), hint="30, 50")
        self._edge_side = self.add_combo_box(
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
            self._strategy.setCurrentIndex(_TYPED_EDGES)
        strategy = self._strategy.currentIndex()
        self._count.setEnabled(strategy != _TYPED_EDGES)
        if strategy != _TYPED_EDGES:
            if strategy == _EQUAL_WIDTH:
                edges = transforms.equal_width_edges(self._column, self._count.value())
            else:
                edges = transforms.equal_frequency_edges(self._column, self._count.value())
            self._edges.setText(", ".join(map(format_exact, edges)))
        edges = parse_numbers(self._edges.text())
        edge_goes_up = bool(self._edge_side.currentIndex())
        counts = np.bincount(
            transforms.assign_bins(self._column, edges, edge_goes_up) + 1, minlength=len(edges) + 2
        )
        self._names.set_items(transforms.default_bin_names(edges, edge_goes_up), counts[1:].tolist())

    def build_value(self) -> Table:
        edges = parse_numbers(self._edges.text())
        edge_goes_up = bool(self._edge_side.currentIndex())
        return transforms.add_binned_column(
            self._table, self._column.name, edges, self._names.names(), edge_goes_up
        )


class CategoriesDialog(FormDialog[Table]):
    def __init__(self, parent: QWidget, table: Table, column: Column, done: TableCallback) -> None:
        super().__init__(parent, _("The categories of “{name}”", name=column.name), _("Rename"), done)
        self._table = table
        self._column = column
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
        name = column.name
        titles = {}
        if column.kind.is_numeric:
            titles[transforms.FillStrategy.MEAN] = message("Fill with the mean")
            titles[transforms.FillStrategy.MEDIAN] = message("Fill with the median")
        titles[transforms.FillStrategy.MOST_FREQUENT] = message("Fill with the commonest value")
        self._edits_by_title: dict[str, Callable[[], Table]] = {}
        if len(column.non_missing_values):
            for strategy, title in titles.items():
                text = transforms.compute_fill_text(column, strategy)
                label = _("{label}: {value}", label=title, value=text)
                self._edits_by_title[label] = partial(transforms.fill_missing, table, name, text)
        self._edits_by_title[_("Fill with the value above")] = partial(
            transforms.forward_fill_missing, table, name
        )
        self._edits_by_title[_("Drop those rows")] = partial(transforms.drop_missing_rows, table, name)
        self._edits_by_title[_("Fill with a typed value")] = lambda: transforms.fill_missing(
            table, name, self._value.text()
        )
        self.form.addRow(
            make_label(
                counted("One row has a gap.", "{n} rows have a gap.", int(column.is_missing.sum())).text()
            )
        )
        self._strategy = self.add_combo_box(_("What to do"), list(self._edits_by_title))
        self._value = self.add_line_edit(_("Value"))
        self.lay_out_and_open()

    def update_preview(self) -> None:
        self.form.setRowVisible(self._value, self._strategy.currentIndex() == len(self._edits_by_title) - 1)

    def build_value(self) -> Table:
        return self._edits_by_title[self._strategy.currentText()]()


class RandomSplitDialog(FormDialog[Table]):
    def __init__(self, parent: QWidget, table: Table, done: TableCallback) -> None:
        super().__init__(parent, _("Mark test rows at random"), _("Mark"), done)
        self._table = table
        self._test_percent = self.add_spin_box(_("Test rows (%)"), 1, 99, 30)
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
        table = self._table
        target = self._table.target
        classes = np.zeros(len(table), np.intp) if target is None or target.kind.is_numeric else target.values
        labelled = np.flatnonzero(classes >= 0)
        rows = labelled[
            stratified_sample(classes[labelled], self._test_percent.value() / 100, self._seed.value())
        ]
        if not 0 < len(rows) < len(labelled):
            raise DataError(
                message("That leaves no row to test, or none to train on."), message("Give another share.")
            )
        all_train = transforms.assign_rows_to_split(table, np.arange(len(table)), False)
        return transforms.assign_rows_to_split(all_train, rows, True)
