"""The dialogs of the column tools. Each ends in a new table."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from engine.digits import plain
from engine.errors import DataError
from engine.messages import _, counted, message, shown
from engine.sampling.folds import stratified_sample
from engine.table import tools
from engine.table.column import Column
from engine.table.table import Table
from gui.form_dialog import MOST_SEED, FormDialog, numbers_in
from gui.widgets import label

Done = Callable[[Table], object]
MOST_CATEGORIES_LISTED = 1000


class _NameList(QTableWidget):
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

    def offer(self, things: Sequence[str], counts: Sequence[int]) -> None:
        """A name that the user has typed stays, as long as the number of things does."""
        pairs = zip(self._texts(0), self.names(), strict=True) if self.rowCount() == len(things) else ()
        typed = {row: name for row, (thing, name) in enumerate(pairs) if name != thing}
        self.setRowCount(len(things))
        for row, (thing, count) in enumerate(zip(things, counts, strict=True)):
            for column, text in enumerate([thing, shown(count), typed.get(row, thing)]):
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
    def __init__(self, parent: QWidget, table: Table, column: Column, done: Done) -> None:
        super().__init__(parent, _("Cut “{name}” into bands", name=column.name), _("Make the bands"), done)
        self._table, self._column = table, column
        self._way = self.add_chooser(_("Cut by"), [_("Equal width"), _("Equal count"), _("Typed edges")])
        self._count = self.add_spinner(_("Bands"), 2, 50, 3)
        self._edges = self.add_entry(_("Edges"), hint="30, 50")
        self._side = self.add_chooser(
            _("A value on an edge"), [_("Goes in the band below"), _("Goes in the band above")]
        )
        self._names = _NameList(_("Band"), _("Name"))
        self.form.addRow(self._names)
        self.form.addRow(
            label(
                _("The bands become a new column. The numbers stay in the table, ignored."),
                "muted",
                wraps=True,
            )
        )
        self.present()

    def preview(self) -> None:
        if self._edges.isModified():
            self._edges.setModified(False)
            self._way.setCurrentIndex(2)
        self._count.setEnabled((way := self._way.currentIndex()) != 2)
        if way != 2:
            edges = (tools.equal_width_edges, tools.equal_count_edges)[way](self._column, self._count.value())
            self._edges.setText(", ".join(map(plain, edges)))
        edges, goes_up = numbers_in(self._edges.text()), bool(self._side.currentIndex())
        counts = np.bincount(tools.bands_of(self._column, edges, goes_up) + 1, minlength=len(edges) + 2)
        self._names.offer(tools.band_names(edges, goes_up), counts[1:].tolist())

    def outcome(self) -> Table:
        edges, goes_up = numbers_in(self._edges.text()), bool(self._side.currentIndex())
        return tools.with_bands(self._table, self._column.name, edges, self._names.names(), goes_up)


class CategoriesDialog(FormDialog[Table]):
    def __init__(self, parent: QWidget, table: Table, column: Column, done: Done) -> None:
        super().__init__(parent, _("The categories of “{name}”", name=column.name), _("Rename"), done)
        self._table, self._column = table, column
        self._names = _NameList(_("Old name"), _("New name"))
        counts = dict(zip(column.labels, np.bincount(column.known).tolist(), strict=False))
        self._names.offer(column.categories, [counts[name] for name in column.categories])
        self.form.addRow(label(_("To merge categories, give them the same name."), "muted", wraps=True))
        self.form.addRow(self._names)
        self.present()

    def outcome(self) -> Table:
        new_names = dict(zip(self._column.categories, self._names.names(), strict=True))
        return tools.with_categories_renamed(self._table, self._column.name, new_names)


class GapsDialog(FormDialog[Table]):
    def __init__(self, parent: QWidget, table: Table, column: Column, done: Done) -> None:
        super().__init__(parent, _("The gaps in “{name}”", name=column.name), _("Apply"), done)
        name, filling = column.name, tools.Filling
        typical = {
            filling.MEAN: message("Fill with the mean"),
            filling.MEDIAN: message("Fill with the median"),
        }
        typical = (typical if column.kind.is_ordered else {}) | {
            filling.COMMONEST: message("Fill with the commonest value")
        }
        self._ways: dict[str, Callable[[], Table]] = {}
        for way, title in typical.items() if len(column.known) else ():
            text = tools.typical_text(column, way)
            self._ways[_("{label}: {value}", label=title, value=text)] = partial(
                tools.with_gaps_filled, table, name, text
            )
        self._ways[_("Fill with the value above")] = partial(tools.with_gaps_filled_from_above, table, name)
        self._ways[_("Drop those rows")] = partial(tools.without_gap_rows, table, name)
        self._ways[_("Fill with a typed value")] = lambda: tools.with_gaps_filled(
            table, name, self._value.text()
        )
        self.form.addRow(
            label(counted("One row has a gap.", "{n} rows have a gap.", int(column.gaps.sum())).text())
        )
        self._way = self.add_chooser(_("What to do"), list(self._ways))
        self._value = self.add_entry(_("Value"))
        self.present()

    def preview(self) -> None:
        self.form.setRowVisible(self._value, self._way.currentIndex() == len(self._ways) - 1)

    def outcome(self) -> Table:
        return self._ways[self._way.currentText()]()


class RandomMarksDialog(FormDialog[Table]):
    def __init__(self, parent: QWidget, table: Table, done: Done) -> None:
        super().__init__(parent, _("Mark test rows at random"), _("Mark"), done)
        self._table = table
        self._share = self.add_spinner(_("Test rows (%)"), 1, 99, 30)
        self._seed = self.add_spinner(_("Seed"), 0, MOST_SEED, 0)
        self.form.addRow(
            label(
                _("Each class gives the same share of its rows. All others are marked as train."),
                "muted",
                wraps=True,
            )
        )
        self.present()

    def outcome(self) -> Table:
        table, target = self._table, self._table.target
        classes = np.zeros(len(table), np.intp) if target is None or target.kind.is_ordered else target.values
        labelled = np.flatnonzero(classes >= 0)
        rows = labelled[stratified_sample(classes[labelled], self._share.value() / 100, self._seed.value())]
        if not 0 < len(rows) < len(labelled):
            raise DataError(
                message("That leaves no row to test, or none to train on."), message("Give another share.")
            )
        return tools.with_rows_marked(tools.with_rows_marked(table, np.arange(len(table)), False), rows, True)
