"""Reading a large file, and working on it in the window."""

import time
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import xlsxwriter

import engine
from benchmarks.measuring import Result, best_in_turns, in_a_new_process, peak_megabytes, times_as_fast
from engine.data.edits import set_cell_texts

_ROWS = 100_000
_MB = 1e6


def run() -> Iterator[Result]:
    with TemporaryDirectory() as folder:
        workbook, short, long = _files(Path(folder))
        yield from _reading_a_workbook(workbook)
        yield from _reading_a_csv_file(Path(folder))
        yield _ten_times_the_rows(short, long)
        yield _memory_of_edits(engine.read_table(short))
        yield from _in_the_window(short, Path(folder))


def _files(folder: Path) -> tuple[Path, Path, Path]:
    """Fifteen number columns and five of text."""
    random = np.random.default_rng(0)
    numbers = random.normal(50, 20, (15, _ROWS)).round(3).tolist()
    words = random.choice(["north", "south", "east", "west"], (5, _ROWS)).tolist()
    rows = [[f"c{place}" for place in range(20)], *zip(*numbers, *words, strict=True)]
    with xlsxwriter.Workbook(folder / "table.xlsx") as book:
        sheet = book.add_worksheet()
        for place, row in enumerate(rows):
            sheet.write_row(place, 0, row)
    head, *lines = (",".join(map(str, row)) + "\n" for row in rows)
    for name, copies in (("short.csv", 1), ("long.csv", 10)):
        (folder / name).write_text(head + "".join(lines) * copies)
    return folder / "table.xlsx", folder / "short.csv", folder / "long.csv"


def _reading_a_workbook(path: Path) -> Iterator[Result]:
    runs = [in_a_new_process(_read, path, is_ours) for is_ours in (True, False, True, False, True)]
    (our_time, our_peak), (peer_time, peer_peak) = min(runs[::2]), min(runs[1::2])
    yield times_as_fast("Workbook of 100,000 × 20, against pandas with openpyxl", our_time, peer_time, 6)
    yield Result("The same, peak memory", our_peak, peer_peak, "under 600 MB", our_peak < 600, "MB")


def _read(path: Path, is_ours: bool) -> tuple[float, float]:
    if is_ours:
        read = engine.read_table
    else:
        from pandas import read_excel

        read = partial(read_excel, engine="openpyxl")
    start = time.perf_counter()
    if len(read(path)) != _ROWS:
        raise RuntimeError("Not all rows were read.")
    return time.perf_counter() - start, peak_megabytes()


def _reading_a_csv_file(folder: Path) -> Iterator[Result]:
    import pandas as pd  # not at the top, or it would count in the workbook reader's memory

    random = np.random.default_rng(0)
    numbers = pd.DataFrame(random.normal(50, 20, (_ROWS, 20))).add_prefix("x")
    words = pd.DataFrame(random.choice(["north", "south", "east", "west"], (_ROWS, 6))).add_prefix("w")
    frames = {
        "15 short numbers and 6 words": numbers.iloc[:, :15].round(3).join(words),
        "20 full-precision numbers and a word": numbers.join(words["w0"]),
    }
    path = folder / "clean.csv"
    for contents, frame in frames.items():
        frame.to_csv(path, index=False)
        ours, peer = best_in_turns(lambda: engine.read_table(path), lambda: pd.read_csv(path), rounds=5)
        case = f"CSV of 100,000 × 21 ({contents}), against pandas.read_csv"
        yield Result(case, ours, peer, "at most 8 times the time", ours <= 8 * peer)


def _ten_times_the_rows(short: Path, long: Path) -> Result:
    """The short file is read ten times in a row, so that a lucky moment cannot favour it."""
    ours, peer = best_in_turns(
        lambda: engine.read_table(long), lambda: [len(engine.read_table(short)) for _ in range(10)], rounds=3
    )
    case = "CSV of 1,000,000 × 20, against 100,000 × 20"
    return Result(case, ours, peer / 10, "at most 12 times the time", ours <= 1.2 * peer)


def _memory_of_edits(table: engine.Table) -> Result:
    history = [table]
    tracemalloc.start()
    for row in range(100):
        history.append(
            set_cell_texts(history[-1], {row % 20: (np.array([row]), ["1" if row % 20 < 15 else "west"])})
        )
    held = tracemalloc.get_traced_memory()[0] / _MB
    tracemalloc.stop()
    copies = 100 * sum(column.values.nbytes for column in table.columns) / _MB
    return Result(
        "Memory held by 100 edits, against 100 copies",
        held,
        copies,
        "at most a tenth",
        held <= copies / 10,
        "MB",
    )


def _in_the_window(path: Path, folder: Path) -> Iterator[Result]:
    from benchmarks.window import Bench  # not at the top, or the readers' processes would load Qt

    with Bench(folder) as bench:
        bench.open(path)
        bench.window.workspace.lay_out(data_as_tab=True)  # as many cells on show as there can be
        grid = bench.window.workspace.data.table_view
        lines = iter(np.random.default_rng(0).integers(0, _ROWS, 1000).tolist())

        def edit() -> None:
            grid.delegate.cell_edited.emit(max(grid.rowAt(0), 0), 1, str(next(lines)))

        def scroll() -> None:
            grid.verticalScrollBar().setValue(next(lines))

        yield bench.in_frames("Scrolling 100,000 rows", bench.median_ms(scroll), 5)
        yield bench.in_frames("Editing a cell of 100,000 rows", bench.median_ms(edit), 5)
