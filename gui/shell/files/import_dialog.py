"""Import options: how a file is to be read, beside a preview of the result."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.data.addresses import CellArea, list_row_ranges
from engine.data.source import NO_HEADER, Cleanup, ReadOptions, TableSource
from engine.errors import DataError
from engine.io.reader import read_sheet
from engine.io.sheet import RawSheet
from engine.io.table_detection import TableLayout, detect_layout
from engine.messages import Message, _, message, verbatim
from engine.progress import Progress
from gui.shell.files.sheet_preview import SheetPreview
from gui.shell.status_bar import format_table_size
from gui.state.jobs import JobRunner
from gui.widgets.factories import ComboBox, make_label
from gui.widgets.form_dialog import FormDialog

_SEPARATORS = {
    None: message("Automatic"),
    ",": message("Comma"),
    ";": message("Semicolon"),
    "\t": message("Tab"),
    "|": message("Vertical bar"),
    " ": message("Spaces"),
    "  ": message("Two spaces or more"),
    "，": message("Chinese comma"),
}
_ENCODINGS = {
    None: message("Automatic"),
    "utf-8-sig": message("Unicode (UTF-8)"),
    "utf-16": message("Unicode (UTF-16)"),
    "gb18030": message("Simplified Chinese (GB18030)"),
    "cp950": message("Traditional Chinese (Big5)"),
    "cp932": message("Japanese (Shift JIS)"),
    "cp949": message("Korean (Windows-949)"),
    "cp1252": message("Western (Windows-1252)"),
    "cp1250": message("Central European (Windows-1250)"),
    "cp1251": message("Cyrillic (Windows-1251)"),
    "mac-roman": message("Western (Mac)"),
}
_CLEANUPS = {
    Cleanup.TOTALS: message("Leave out totals and subtotals"),
    Cleanup.NOTES: message("Leave out footnotes and side notes"),
    Cleanup.REPEATED_HEADERS: message("Leave out repeated headers"),
    Cleanup.UNITS: message("Leave out a row of units"),
    Cleanup.MERGED_CELLS: message("Fill merged cells"),
    Cleanup.CELL_PER_LINE: message("Put single cells on lines into rows"),
    Cleanup.SIDE_BY_SIDE: message("Stack parts that stand side by side"),
    Cleanup.ROW_NAMES: message("Take a column with no heading as row names"),
}
_SHEET_CLEANUPS = {Cleanup.CELL_PER_LINE, Cleanup.ROW_NAMES}  # these change the cells of the preview
_DECIMAL_MARKS = {
    None: message("Automatic"),
    False: message("Point, as in 1,234.5"),
    True: message("Comma, as in 1.234,5"),
}
_DATE_ORDERS = {None: message("Automatic"), True: message("Day first"), False: message("Month first")}


class ImportDialog(FormDialog[ReadOptions]):
    def __init__(
        self, parent: QWidget, jobs: JobRunner, source: TableSource, done: Callable[[ReadOptions], object]
    ) -> None:
        super().__init__(parent, _("Import options for “{file}”", file=source.name), _("Read"), done)
        self._jobs = jobs
        self._source = source
        options = source.options
        # The sheet is kept with the options that read it, since most options only change its layout.
        self._cached_sheet: tuple[ReadOptions, RawSheet] | None = None
        sheet_name = source.sheet or options.sheet
        self._sheet = self.add_combo_box(_("Sheet"), [sheet_name] if sheet_name else [])
        self._range = self.add_line_edit(_("Range"), str(options.area or ""))
        self._has_header = self.add_check_box(_("The table has a header"), options.header_row != NO_HEADER)
        self._header = self.add_line_edit(_("Header row"), _format_header_rows(options))
        self._separator = self._add_choice(_("Separator"), _SEPARATORS, options.separator)
        self._encoding = self._add_choice(_("Encoding"), _ENCODINGS, options.encoding)
        self._decimal_mark = self._add_choice(_("Decimal mark"), _DECIMAL_MARKS, options.decimal_comma)
        self._date_order = self._add_choice(_("Date order"), _DATE_ORDERS, options.day_first)
        self._cleanups = {
            name: self.add_check_box(str(text), name not in options.skipped_cleanups)
            for name, text in _CLEANUPS.items()
        }
        self._skip_hidden = self.add_check_box(_("Leave out hidden rows and columns"), options.skip_hidden)
        self._summary = make_label(bold=True, wraps=True)
        self._preview = SheetPreview()
        self.form.addRow(self._summary)
        self.form.addRow(
            make_label(
                _("Greyed cells are left out. Click a row’s number to make it the header."),
                "muted",
                wraps=True,
            )
        )
        self._preview.verticalHeader().sectionClicked.connect(self._choose_header)
        self._sheet.activated.connect(self._on_sheet_changed)
        self.finished.connect(lambda: jobs.discard("preview"))
        self._show_applicable_rows(is_workbook=bool(self._sheet.count()))
        self.lay_out_and_open(beside=self._preview)

    def build_value(self) -> ReadOptions:
        unticked = [name for name, box in self._cleanups.items() if not box.isChecked()]
        options = ReadOptions(
            self._sheet.currentText() or None,
            CellArea.parse(self._range.text()) if self._range.text().strip() else None,
            None if self._has_header.isChecked() else NO_HEADER,
            self._separator.currentData(),
            self._encoding.currentData(),
            self._source.options.skipped_cleanups.difference(_CLEANUPS).union(unticked),
            self._skip_hidden.isChecked(),
            decimal_comma=self._decimal_mark.currentData(),
            day_first=self._date_order.currentData(),
        )
        if self._has_header.isChecked() and self._header.text().strip():
            return options.with_header_rows(self._header.text())
        return options

    def update_preview(self) -> None:
        self._header.setEnabled(self._has_header.isChecked())
        self._jobs.discard("preview")
        options = self.build_value()
        source = self._source
        cached = self._cached_sheet
        sheet_options = ReadOptions(
            options.sheet,
            separator=options.separator,
            encoding=options.encoding,
            skipped_cleanups=options.skipped_cleanups & _SHEET_CLEANUPS,
            decimal_comma=options.decimal_comma,
        )

        def work(progress: Progress) -> tuple[RawSheet, TableLayout]:
            if cached is not None and cached[0] == sheet_options:
                sheet = cached[1]
            else:
                sheet = read_sheet(replace(source, options=sheet_options), progress)
            return sheet, detect_layout(sheet, options)

        self._summary.setText(_("Reading…"))
        self._jobs.start(
            "preview", work, lambda result: self._show_preview(sheet_options, *result), self._show_failure
        )

    def _add_choice(self, name: str, choices: Mapping[Any, Message], current: object) -> ComboBox:
        titles = {**choices, current: choices.get(current, verbatim(str(current)))}
        combo_box = self.add_combo_box(name, list(map(str, titles.values())), list(titles).index(current))
        for index, value in enumerate(titles):
            combo_box.setItemData(index, value)
        return combo_box

    def _show_applicable_rows(self, is_workbook: bool, has_merged_cells: bool = False) -> None:
        for widget in (self._sheet, self._skip_hidden):
            self.form.setRowVisible(widget, is_workbook)
        self.form.setRowVisible(self._cleanups[Cleanup.MERGED_CELLS], is_workbook or has_merged_cells)
        for text_widget in (self._separator, self._cleanups[Cleanup.ROW_NAMES]):
            self.form.setRowVisible(text_widget, not is_workbook)
        self.form.setRowVisible(self._encoding, not is_workbook and bool(self._source.path))

    def _choose_header(self, row: int) -> None:
        self._has_header.setChecked(True)
        self._header.setText(str(row + 1))
        self.refresh()

    def _on_sheet_changed(self) -> None:
        self._range.clear()
        self._header.clear()
        self.refresh()

    def _show_preview(self, sheet_options: ReadOptions, sheet: RawSheet, layout: TableLayout) -> None:
        self._cached_sheet = replace(sheet_options, sheet=sheet.name), sheet
        self._show_applicable_rows(
            sheet.name is not None, has_merged_cells=bool(sheet.metadata.merged_ranges)
        )
        if sheet.name is not None:
            self._sheet.set_items(sheet.sheet_names, sheet.sheet_names.index(sheet.name))
        for combo_box, detected in (
            (self._separator, _SEPARATORS.get(sheet.separator)),
            (self._encoding, sheet.encoding),
        ):
            if combo_box.currentIndex() == 0 and detected:
                combo_box.setItemText(0, _("Automatic: {found}", found=detected))
        self._range.setPlaceholderText(
            _("Automatic: {found}", found=layout.area) if layout.cell_count else _("Automatic")
        )
        header = list_row_ranges(layout.header_rows) if layout.header_rows else _("none")
        self._header.setPlaceholderText(_("Automatic: {found}", found=header))
        self._preview.show_sheet(sheet, layout)
        row_count = sum(map(len, layout.find_part_rows(sheet)))
        self._summary.setText(format_table_size(row_count, len(layout.parts[0])))
        if not layout.cell_count:
            self.show_error(
                DataError(
                    message("That leaves no data rows."),
                    message("Choose another sheet, range or header row."),
                )
            )

    def _show_failure(self, error: DataError) -> None:
        self._preview.show_sheet(RawSheet({}), TableLayout((), np.empty(0, np.intp), {}))
        self._summary.clear()
        self.show_error(error)


def _format_header_rows(options: ReadOptions) -> str:
    row = options.header_row
    if not row:
        return ""
    last = row + options.header_row_count - 1
    return f"{row}-{last}" if last > row else str(row)
