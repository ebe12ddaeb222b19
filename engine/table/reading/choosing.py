"""Which sheet of a workbook holds the table."""

import re

from engine.progress import Progress
from engine.table.reading.finding import layout_of
from engine.table.reading.sheet import Sheet
from engine.table.reading.workbook import Workbook
from engine.table.source import ReadOptions

_ABOUT_THE_DATA = re.compile(
    r"cover|read ?me|notes?\b|info\b|about|contents|dictionary|codebook|legend|summary|instruction|pivot"
    r"|说明|封面|目录|字典|汇总|备注",
    re.IGNORECASE,
)
_THE_DATA = re.compile(r"(raw )?data|(原始)?数据", re.IGNORECASE)
_CONVINCING = 1000  # cells; after a table of this size no later sheet is read


def likeliest_sheet(book: Workbook, progress: Progress) -> Sheet:
    """The first visible sheet whose table is not dwarfed by another's."""
    names = book.visible_names or book.names
    if len(names) == 1:
        return book.sheet(names[0], progress)
    scored: list[tuple[float, Sheet]] = []
    for name in names:
        sheet = book.sheet(name, progress)
        layout = layout_of(sheet, ReadOptions())
        score = layout.size * (0.1 if len(layout.names) < 2 else 1) + 0.01 * bool(sheet.columns)
        if _THE_DATA.fullmatch(name) and layout.size:
            return sheet
        scored.append((score * (0.01 if _ABOUT_THE_DATA.search(name) else 1), sheet))
        if scored[-1][0] >= _CONVINCING:
            break
    best = max((score for score, _sheet in scored), default=0)
    return next((sheet for score, sheet in scored if 2.5 * score >= best), Sheet({}))
