"""A table that came with one cell on each line, as it does when it is copied from a PDF or a slide."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from engine.data.notes import Note, RereadRemedy
from engine.data.source import Cleanup, ReadOptions
from engine.io.block_profile import CellType, infer_cell_type
from engine.io.later_files import TrainedTable
from engine.io.sheet import RawSheet, columns_from_rows
from engine.messages import message
from engine.progress import ignore_progress

_MAX_LINES = 5000
_MAX_WIDTH = 40
_MIN_RECORDS = 2
_MIN_REGULARITY = 0.5
_MIN_TYPE_SHARE = 0.8
_CAPTION = re.compile(r"(?:table|表) ?[0-9]", re.IGNORECASE)


def fold_into_rows(sheet: RawSheet, options: ReadOptions) -> RawSheet:
    """Return the sheet as a table if its only column is one written a cell to a line, and else unchanged."""
    if len(sheet.columns) != 1 or sheet.has_declared_layout or sheet.height > _MAX_LINES:
        return sheet
    (cells,) = sheet.columns.values()
    rows = find_rows([cells.text(row) for row in range(len(cells))], options)
    if rows is None:
        return sheet
    note = Note(
        message("Each line held one cell, so the lines were put into rows of {n}.", n=len(rows[-1])),
        RereadRemedy(
            message("Keep as one column"),
            replace(options, sheet=sheet.name).without_cleanup(Cleanup.CELL_PER_LINE),
        ),
    )
    return RawSheet(
        columns_from_rows(rows, ignore_progress),
        sheet.name,
        sheet.sheet_names,
        separator=sheet.separator,
        encoding=sheet.encoding,
        has_addresses=False,
        notes=(note, *sheet.notes),
    )


def find_rows(lines: Sequence[str], options: ReadOptions) -> list[Sequence[str]] | None:
    """Return the rows that the lines make, with any caption as the first, or None if they make no table."""
    if Cleanup.CELL_PER_LINE in options.skipped_cleanups or len(lines) > _MAX_LINES:
        return None
    texts = [line.strip() for line in "\0".join(lines).strip("\0 ").split("\0")]
    caption = [texts[:1]] if _CAPTION.match(texts[0]) else []
    texts = texts[len(caption) :]
    # An empty line is either an empty cell or mere spacing.
    for cells in (list(filter(None, texts)), texts):
        if options.training is None:
            width = _infer_width(cells)
        else:
            width = len(list(takewhile(TrainedTable(options.training).has_name, cells)))
        if width > 1 and len(cells) % width == 0:
            return [*caption, *(cells[start : start + width] for start in range(0, len(cells), width))]
    return None


def _infer_width(cells: list[str]) -> int:
    """Return the number of columns under which the cells are most regular, or 0 if none suits them."""
    counts = Counter(cells)
    names = takewhile(lambda text: counts[text] == 1 and infer_cell_type(text) is CellType.WORD, cells)
    max_width = min(len(list(names)), len(cells) // (_MIN_RECORDS + 1), _MAX_WIDTH)
    scores = {
        width: _measure_regularity(cells[width:], width)
        for width in range(2, max_width + 1)
        if len(cells) % width == 0
    }
    fitting = [width for width, score in scores.items() if score >= _MIN_REGULARITY]
    # Half the true width looks regular too, since it only interleaves pairs of columns.
    whole = [width for width in fitting if not any(other > width and other % width == 0 for other in fitting)]
    return max(whole, key=scores.__getitem__, default=0)


def _measure_regularity(body: list[str], width: int) -> float:
    """Return the share of cells that are like another in their column, or 0 if some column mixes types."""
    column_keys = []
    for index in range(width):
        types = {text: infer_cell_type(text) for text in body[index::width]}
        texts = [
            text for text in body[index::width] if types[text] not in (CellType.BLANK, CellType.MISSING_WORD)
        ]
        if max(Counter(map(types.get, texts)).values(), default=0) < _MIN_TYPE_SHARE * len(texts):
            return 0
        # All numbers are alike, and so are D1 and D2.
        column_keys.append(
            Counter(re.sub("[0-9]+", "0", text) if types[text] is CellType.WORD else "" for text in texts)
        )
    if width == 2 and column_keys[0].keys() & column_keys[1].keys():
        return 0  # it may as well be a title and a name above a true column
    return sum(count for keys in column_keys for count in keys.values() if count > 1) / len(body)
