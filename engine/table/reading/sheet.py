"""A sheet of cells, whatever kind of file it came from."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any

from engine.arrays import Flags
from engine.table.addresses import Area
from engine.table.cells import Cells
from engine.table.column import Kind
from engine.table.limits import require_fit
from engine.table.note import Note

_CELLS_AT_A_TIME = 20_000  # small enough to stay in the processor's cache while they are turned round
_FEWEST_ROWS_AT_A_TIME = 128


@dataclass(eq=False)
class Marks:
    """What a workbook says about a sheet besides its values."""

    merged: list[Area] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    errors: dict[tuple[int, int], str] = field(default_factory=dict)  # by row and column
    padded: dict[tuple[int, int], int] = field(default_factory=dict)  # digits shown, with leading zeros
    uncalculated: list[tuple[int, int]] = field(default_factory=list)  # formulas with no stored result
    strays: list[tuple[int, int]] = field(default_factory=list)  # so far off that they were not read


@dataclass(frozen=True, eq=False)
class Sheet:
    columns: Mapping[int, Cells]  # by their place in the sheet; an empty one is absent
    name: str | None = None
    sheet_names: tuple[str, ...] = ()  # of the whole workbook
    marks: Marks = field(default_factory=Marks)
    separator: str | None = None
    encoding: str | None = None
    kinds: Mapping[int, Kind] = field(default_factory=dict)  # where the file declares them
    is_declared: bool = False  # the first row is the names and the rest is data, with nothing to find
    notes: tuple[Note, ...] = ()

    @property
    def height(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @cached_property
    def filled(self) -> dict[int, Flags]:
        return {place: cells.filled for place, cells in self.columns.items()}

    def text(self, row: int, column: int) -> str:
        return self.columns[column].text(row) if column in self.columns and 0 <= row < self.height else ""


def gathered(
    rows: Iterable[Sequence[Any]],
    after_rows: Callable[[int], None],
    cells_of: Callable[[Sequence[Any]], Cells] = Cells.of,
    first_column: int = 0,
) -> dict[int, Cells]:
    """Turn rows of any lengths into columns, a batch at a time. `after_rows` hears how many are done."""
    parts: defaultdict[int, list[Cells]] = defaultdict(list)
    reached: defaultdict[int, int] = defaultdict(int)
    remaining, done, width = iter(rows), 0, 0
    while batch := list(
        islice(remaining, max(_FEWEST_ROWS_AT_A_TIME, _CELLS_AT_A_TIME // width if width else 0))
    ):
        width = max(width, *map(len, batch), 1)
        for place, values in enumerate(zip_longest(*batch, fillvalue=""), first_column):
            if values[0] != "" or values.count("") < len(values):
                if reached[place] < done:
                    parts[place].append(Cells.blank(done - reached[place]))
                parts[place].append(cells_of(values))
                reached[place] = done + len(batch)
        done += len(batch)
        require_fit(done, len(parts))
        require_fit(0, width)
        after_rows(done)
    columns = {
        place: Cells.joined([*parts.pop(place), Cells.blank(done - reached[place])])
        for place in sorted(parts)
    }
    return {place: cells for place, cells in columns.items() if cells.filled.any()}
