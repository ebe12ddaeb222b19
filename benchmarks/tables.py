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
from benchmarks.measuring import (
    BenchmarkResult,
    best_times,
    peak_megabytes,
    run_in_new_process,
    speedup_result,
)
from engine.data.edits import set_cell_texts
from engine.data.preparation_step import apply_steps
from engine.preparation.bands import Bands
from engine.preparation.category_steps import CategoryOrder, CategoryRename, RareCategoryMerge
from engine.preparation.formula_steps import FormulaColumn, RowFilter

_ROWS = 100_000
_MB = 1e6


def run() -> Iterator[BenchmarkResult]:
    with TemporaryDirectory() as folder:
        workbook, short, long = _write_files(Path(folder))
        yield from _time_workbook(workbook)
        yield _time_steps(workbook)
        yield from _time_csv(Path(folder))
        yield _time_scaling(short, long)
        yield _measure_edit_memory(engine.read_table(short))
        yield from _time_window(short, Path(folder))


def _write_files(folder: Path) -> tuple[Path, Path, Path]:
    """Write 15 numeric and 5 text columns as a workbook, a CSV file and a CSV file ten times as long."""
    rng = np.random.default_rng(0)
    numbers = rng.normal(50, 20, (15, _ROWS)).round(3).tolist()
    words = rng.choice(["north", "south", "east", "west"], (5, _ROWS)).tolist()
    rows = [[f"c{index}" for index in range(20)], *zip(*numbers, *words, strict=True)]
    with xlsxwriter.Workbook(folder / "table.xlsx") as book:
        sheet = book.add_worksheet()
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)
    header, *lines = (",".join(map(str, row)) + "\n" for row in rows)
    for name, copies in (("short.csv", 1), ("long.csv", 10)):
        (folder / name).write_text(header + "".join(lines) * copies)
    return folder / "table.xlsx", folder / "short.csv", folder / "long.csv"


def _time_workbook(path: Path) -> Iterator[BenchmarkResult]:
    runs = [run_in_new_process(_read, path, is_ours) for is_ours in (True, False, True, False, True)]
    our_time, our_peak = min(runs[::2])
    peer_time, peer_peak = min(runs[1::2])
    yield speedup_result("Workbook of 100,000 × 20, against pandas with openpyxl", our_time, peer_time, 6)
    yield BenchmarkResult("The same, peak memory", our_peak, peer_peak, "under 600 MB", our_peak < 600, "MB")


def _read(path: Path, is_ours: bool) -> tuple[float, float]:
    """Return the seconds and the peak megabytes that reading the workbook takes."""
    if is_ours:
        read = engine.read_table
    else:
        from pandas import read_excel

        read = partial(read_excel, engine="openpyxl")
    start = time.perf_counter()
    if len(read(path)) != _ROWS:
        raise RuntimeError("Not all rows were read.")
    return time.perf_counter() - start, peak_megabytes()


def _time_steps(workbook: Path) -> BenchmarkResult:
    table = engine.read_table(workbook)
    steps = [
        FormulaColumn("rate", "ROUND([c0]/[c1],3)"),
        FormulaColumn("code", 'IF(AND([c2]>50,[c15]="north"),LEFT([c16],2),"none")'),
        Bands.with_default_names(table, "c3", [30, 50, 70]),
        CategoryRename("c17", {"east": "west"}),
        RareCategoryMerge("c18", 100, "other"),
        CategoryOrder("c16", ("north", "east", "south", "west")),
        RowFilter("[c4]>=20"),
    ]
    ours, peer = best_times(lambda: apply_steps(table, steps), lambda: engine.read_table(workbook), rounds=3)
    return speedup_result("Seven preparation steps, against opening that workbook", ours, peer, 10)


def _time_csv(folder: Path) -> Iterator[BenchmarkResult]:
    import pandas as pd  # not at the top, or it would count in the workbook reader's memory

    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(50, 20, (_ROWS, 20))).add_prefix("x")
    words = pd.DataFrame(rng.choice(["north", "south", "east", "west"], (_ROWS, 6))).add_prefix("w")
    frames = {
        "15 short numbers and 6 words": numbers.iloc[:, :15].round(3).join(words),
        "20 full-precision numbers and a word": numbers.join(words["w0"]),
    }
    path = folder / "clean.csv"
    for contents, frame in frames.items():
        frame.to_csv(path, index=False)
        ours, peer = best_times(lambda: engine.read_table(path), lambda: pd.read_csv(path), rounds=5)
        case = f"CSV of 100,000 × 21 ({contents}), against pandas.read_csv"
        yield BenchmarkResult(case, ours, peer, "at most 8 times the time", ours <= 8 * peer)


def _time_scaling(short: Path, long: Path) -> BenchmarkResult:
    """Time the long file against ten readings of the short one, which a lucky moment cannot favour."""
    ours, peer = best_times(
        lambda: engine.read_table(long), lambda: [len(engine.read_table(short)) for _ in range(10)], rounds=3
    )
    case = "CSV of 1,000,000 × 20, against 100,000 × 20"
    return BenchmarkResult(case, ours, peer / 10, "at most 12 times the time", ours <= 1.2 * peer)


def _measure_edit_memory(table: engine.Table) -> BenchmarkResult:
    history = [table]
    tracemalloc.start()
    for row in range(100):
        history.append(
            set_cell_texts(history[-1], {row % 20: (np.array([row]), ["1" if row % 20 < 15 else "west"])})
        )
    held = tracemalloc.get_traced_memory()[0] / _MB
    tracemalloc.stop()
    copies = 100 * sum(column.values.nbytes for column in table.columns) / _MB
    return BenchmarkResult(
        "Memory held by 100 edits, against 100 copies",
        held,
        copies,
        "at most a tenth",
        held <= copies / 10,
        "MB",
    )


def _time_window(path: Path, folder: Path) -> Iterator[BenchmarkResult]:
    from benchmarks.window import WindowBench  # not at the top, or the readers' processes would load Qt

    with WindowBench(folder) as bench:
        bench.open(path)
        bench.window.workspace.lay_out(data_as_tab=True)  # as many cells on show as there can be
        table_view = bench.window.workspace.data.table_view
        row_numbers = iter(np.random.default_rng(0).integers(0, _ROWS, 1000).tolist())

        def edit() -> None:
            table_view.delegate.cell_edited.emit(max(table_view.rowAt(0), 0), 1, str(next(row_numbers)))

        def scroll() -> None:
            table_view.verticalScrollBar().setValue(next(row_numbers))

        yield bench.frame_result("Scrolling 100,000 rows", bench.median_ms(scroll), 5)
        yield bench.frame_result("Editing a cell of 100,000 rows", bench.median_ms(edit), 5)
