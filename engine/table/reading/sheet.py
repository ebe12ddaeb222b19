"""A sheet of cells, whatever kind of file it came from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from engine.table.cells import Cells, CellsBuilder

_ROWS_AT_A_TIME = 4096


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str | None
    columns: list[Cells]
    first_row: int = 1  # as Excel numbers it
    decimal_comma: bool = False


def gathered(
    rows: Iterable[Sequence[object]],
    after_rows: Callable[[int], None],
    prepare: Callable[[Sequence[object]], Sequence[object]] = lambda values: values,
) -> list[Cells]:
    """Turn rows of any lengths into columns. `after_rows` hears how many have been read."""
    builders: list[CellsBuilder] = []
    remaining, done = iter(rows), 0
    while batch := list(islice(remaining, _ROWS_AT_A_TIME)):
        columns = list(zip_longest(*batch, fillvalue=""))
        while len(builders) < len(columns):
            builders.append(CellsBuilder())
            builders[-1].extend([""] * done)
        columns += [("",) * len(batch)] * (len(builders) - len(columns))
        for builder, values in zip(builders, columns, strict=True):
            builder.extend(prepare(values))
        done += len(batch)
        after_rows(done)
    return [Cells(*builder.parts()) for builder in builders]
