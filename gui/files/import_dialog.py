"""Import options: how a file is to be read, beside a preview of the result."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.errors import DataError
from engine.messages import Message, _, message, verbatim
from engine.progress import Progress
from engine.table.addresses import Area, row_list
from engine.table.reading.finding import Layout, layout_of
from engine.table.reading.reader import sheet_of
from engine.table.reading.sheet import Sheet
from engine.table.source import NO_HEADER, Cleanup, ReadOptions, Source
from engine.table.spelling import folded
from gui.files.sheet_preview import SheetPreview
from gui.form_dialog import FormDialog
from gui.jobs import Jobs
from gui.status import size_text
from gui.widgets import Chooser, label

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
}


class ImportDialog(FormDialog[ReadOptions]):
    def __init__(
        self, parent: QWidget, jobs: Jobs, source: Source, done: Callable[[ReadOptions], object]
    ) -> None:
        super().__init__(parent, _("Import options for “{file}”", file=source.name), _("Read"), done)
        self._jobs, self._source, options = jobs, source, source.options
        self._read: tuple[ReadOptions, Sheet] | None = None  # kept, since most options only look at it anew
        self._sheet = self.add_chooser(_("Sheet"), list(filter(None, [source.sheet or options.sheet])))
        self._range = self.add_entry(_("Range"), str(options.area or ""))
        self._has_header = self.add_tick(_("The table has a header"), options.header_row != NO_HEADER)
        self._header = self.add_entry(_("Header row"), _header_text(options))
        self._separator = self._add_choice(_("Separator"), _SEPARATORS, options.separator)
        self._encoding = self._add_choice(_("Encoding"), _ENCODINGS, options.encoding)
        self._cleanups = {
            name: self.add_tick(str(text), name not in options.skipped) for name, text in _CLEANUPS.items()
        }
        self._without_hidden = self.add_tick(_("Leave out hidden rows and columns"), options.without_hidden)
        self._summary, self._preview = label(bold=True, wraps=True), SheetPreview()
        self.form.addRow(self._summary)
        self.form.addRow(
            label(
                _("Greyed cells are left out. Click a row’s number to make it the header."),
                "muted",
                wraps=True,
            )
        )
        self._preview.verticalHeader().sectionClicked.connect(self._choose_header)
        self._sheet.activated.connect(self._start_another_sheet)
        self.finished.connect(lambda: jobs.drop("preview"))
        self._offer_what_applies(is_workbook=bool(self._sheet.count()))
        self.present(beside=self._preview)

    def outcome(self) -> ReadOptions:
        typed = folded(self._header.text())
        rows = re.fullmatch(r"(?:([0-9]{1,8})(?: ?[-–,] ?([0-9]{1,8}))?)?", typed)
        if not rows or (rows[2] and int(rows[2]) != int(rows[1]) + 1):
            raise DataError(
                message("The header cannot be in “{rows}”.", rows=typed),
                message("Give its row as Excel numbers it, or two rows in a run, such as 3-4."),
            )
        return ReadOptions(
            self._sheet.currentText() or None,
            Area.parse(self._range.text()) if self._range.text().strip() else None,
            (int(rows[1]) if typed else None) if self._has_header.isChecked() else NO_HEADER,
            self._separator.currentData(),
            self._encoding.currentData(),
            frozenset(name for name, box in self._cleanups.items() if not box.isChecked()),
            self._without_hidden.isChecked(),
            has_two_header_rows=bool(rows[2]),
        )

    def preview(self) -> None:
        self._header.setEnabled(self._has_header.isChecked())
        self._jobs.drop("preview")
        options, source, known = self.outcome(), self._source, self._read
        for_sheet = ReadOptions(options.sheet, separator=options.separator, encoding=options.encoding)

        def work(progress: Progress) -> tuple[Sheet, Layout]:
            is_known = known is not None and known[0] == for_sheet
            sheet = known[1] if known and is_known else sheet_of(replace(source, options=for_sheet), progress)
            return sheet, layout_of(sheet, options)

        self._summary.setText(_("Reading…"))
        self._jobs.start("preview", work, lambda found: self._show(for_sheet, *found), self._show_failure)

    def _add_choice(self, name: str, choices: Mapping[str | None, Message], now: str | None) -> Chooser:
        offered = {**choices, now: choices.get(now, verbatim(str(now)))}
        chooser = self.add_chooser(name, list(map(str, offered.values())), list(offered).index(now))
        for place, value in enumerate(offered):
            chooser.setItemData(place, value)
        return chooser

    def _offer_what_applies(self, is_workbook: bool) -> None:
        for part in (self._sheet, self._cleanups[Cleanup.MERGED_CELLS], self._without_hidden):
            self.form.setRowVisible(part, is_workbook)
        self.form.setRowVisible(self._separator, not is_workbook)
        self.form.setRowVisible(self._encoding, not is_workbook and bool(self._source.path))

    def _choose_header(self, row: int) -> None:
        self._has_header.setChecked(True)
        self._header.setText(str(row + 1))
        self.refresh()

    def _start_another_sheet(self) -> None:
        self._range.clear()
        self._header.clear()
        self.refresh()

    def _show(self, for_sheet: ReadOptions, sheet: Sheet, layout: Layout) -> None:
        self._read = replace(for_sheet, sheet=sheet.name), sheet
        self._offer_what_applies(is_workbook=sheet.name is not None)
        if sheet.name is not None:
            self._sheet.offer(sheet.sheet_names, sheet.sheet_names.index(sheet.name))
        for chooser, found in (
            (self._separator, _SEPARATORS.get(sheet.separator)),
            (self._encoding, sheet.encoding),
        ):
            if chooser.currentIndex() == 0 and found:
                chooser.setItemText(0, _("Automatic: {found}", found=found))
        self._range.setPlaceholderText(
            _("Automatic: {found}", found=layout.area) if layout.size else _("Automatic")
        )
        header = row_list(layout.header_rows) if layout.header_rows else _("none")
        self._header.setPlaceholderText(_("Automatic: {found}", found=header))
        self._preview.show_sheet(sheet, layout)
        self._summary.setText(size_text(len(layout.rows), len(layout.names)))
        if not layout.size:
            self.show_problem(
                DataError(
                    message("That leaves no data rows."),
                    message("Choose another sheet, range or header row."),
                )
            )

    def _show_failure(self, problem: DataError) -> None:
        self._preview.show_sheet(Sheet({}), Layout((), np.empty(0, np.intp), {}))
        self._summary.clear()
        self.show_problem(problem)


def _header_text(options: ReadOptions) -> str:
    row = options.header_row
    return "" if not row else f"{row}-{row + 1}" if options.has_two_header_rows else str(row)
