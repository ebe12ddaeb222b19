"""Choosing the sheet of a workbook that holds the table."""

import re

from engine.data.source import ReadOptions
from engine.data.table import Table
from engine.io.later_files import TrainedTable
from engine.io.sheet import RawSheet
from engine.io.table_detection import detect_layout
from engine.io.workbook import WorkbookReader
from engine.progress import Progress

_DOCUMENTATION_SHEET_NAME = re.compile(
    r"cover|read ?me|notes?\b|info\b|about|contents|dictionary|codebook|legend|summary|instruction|pivot"
    r"|说明|封面|目录|字典|汇总|备注",
    re.IGNORECASE,
)
_DATA_SHEET_NAME = re.compile(r"(raw )?data|(原始)?数据", re.IGNORECASE)
_DECISIVE_SCORE = 1000  # cells; after a table of this size no later sheet is read


def select_data_sheet(book: WorkbookReader, training: Table | None, progress: Progress) -> RawSheet:
    """Return a sheet that is named as the data, or the first visible one whose table no other dwarfs.

    For later rows, a sheet with none of the names of the `training` table is the last choice.
    """
    names = book.visible_sheet_names or book.sheet_names
    if len(names) == 1:
        return book.read_sheet(names[0], progress)
    scored: list[tuple[float, RawSheet]] = []
    for name in names:
        sheet = book.read_sheet(name, progress)
        layout = detect_layout(sheet, ReadOptions(training=training))
        is_unrelated = training is not None and not TrainedTable(training).find_names(layout.names)
        if _DATA_SHEET_NAME.fullmatch(name) and layout.cell_count and not is_unrelated:
            return sheet
        score = float(layout.cell_count)
        if len(layout.names) < 2:
            score *= 0.1
        if sheet.columns:
            score += 0.01  # any content beats an empty sheet
        if _DOCUMENTATION_SHEET_NAME.search(name):
            score *= 0.01
        if is_unrelated:
            score *= 1e-9
        scored.append((score, sheet))
        if score >= _DECISIVE_SCORE:
            break
    best = max((score for score, _sheet in scored), default=0)
    return next((sheet for score, sheet in scored if 2.5 * score >= best), RawSheet({}))
