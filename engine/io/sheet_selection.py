"""Which sheet of a workbook holds the table."""

import re

from engine.data.source import ReadOptions
from engine.io.sheet import RawSheet
from engine.io.table_detection import detect_layout
from engine.io.workbook import WorkbookReader
from engine.progress import Progress

_ABOUT_THE_DATA = re.compile(
    r"cover|read ?me|notes?\b|info\b|about|contents|dictionary|codebook|legend|summary|instruction|pivot"
    r"|说明|封面|目录|字典|汇总|备注",
    re.IGNORECASE,
)
_THE_DATA = re.compile(r"(raw )?data|(原始)?数据", re.IGNORECASE)
_CONVINCING = 1000  # cells; after a table of this size no later sheet is read


def select_data_sheet(book: WorkbookReader, progress: Progress) -> RawSheet:
    """The first visible sheet whose table is not dwarfed by another's."""
    names = book.visible_sheet_names or book.sheet_names
    if len(names) == 1:
        return book.read_sheet(names[0], progress)
    scored: list[tuple[float, RawSheet]] = []
    for name in names:
        sheet = book.read_sheet(name, progress)
        layout = detect_layout(sheet, ReadOptions())
        score = layout.cell_count * (0.1 if len(layout.names) < 2 else 1) + 0.01 * bool(sheet.columns)
        if _THE_DATA.fullmatch(name) and layout.cell_count:
            return sheet
        scored.append((score * (0.01 if _ABOUT_THE_DATA.search(name) else 1), sheet))
        if scored[-1][0] >= _CONVINCING:
            break
    best = max((score for score, _sheet in scored), default=0)
    return next((sheet for score, sheet in scored if 2.5 * score >= best), RawSheet({}))
