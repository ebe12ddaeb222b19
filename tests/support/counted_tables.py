"""Tables with counts or a filter, each beside the plain file that it must be equal to."""

import numpy as np

import engine
from engine.preparation.editing import add_step
from engine.preparation.formula_steps import RowFilter
from tests.support.tables import FAULTS, write_csv

HEADINGS = ["a", "b", "colour", "amount", "set", "kind"]
SECRET = "top-secret"  # only rows that fail the filter hold it


def counts_only():
    return engine.read_table(FAULTS / "counts-only.csv").with_role("people", "count")


def _records():
    rng = np.random.default_rng(3)
    records = []
    for index in range(30):
        a, b = rng.integers(0, 90, 2) / 10
        kind = "pqr"[int(a + b + rng.integers(5)) // 7 % 3]
        colour = ["red", "green", "blue"][rng.integers(3)]
        part = ["train", "train", "train", "validation", "test"][index % 5]
        records.append([a, "" if index == 7 else b, colour, round(a * 2.5 + b, 1), part, kind])
    records[0][-1] = "r"  # the first row is left out, and must not decide the order of the classes
    records[11][-1] = ""
    return records


def _read(path, headings, records, target):
    table = engine.read_table(write_csv(path, [headings, *records]))
    for name in HEADINGS:
        table = table.with_role(name, "input" if name in ("a", "b", "colour") else "ignored")
    return table.with_role(target, "target")


def table_pair(folder, has_counts, has_filter, target="kind"):
    """Return the table with counts or a filter, and the same rows written out in a file of their own."""
    records = _records()
    counts = [[0, 1, 3, 2, 5, 1, 1][index % 7] if has_counts else 1 for index in range(len(records))]
    years = [2020 if has_filter and index % 4 == 0 else 2024 for index in range(len(records))]
    lines = []
    plain = []
    for record, count, year in zip(records, counts, years, strict=True):
        if year == 2024:
            plain += [record] * count
        else:
            record[2] = SECRET
        lines.append([*record, count, year])
    if has_filter:
        lines[4][-3] = SECRET  # a class
        lines[8][-3] = ""  # a case to predict
    table = _read(folder / "short.csv", [*HEADINGS, "people", "year"], lines, target)
    table = table.with_role("year", "ignored").with_role("people", "count" if has_counts else "ignored")
    if has_filter:
        table = add_step(table, RowFilter("[year]>=2024"))
    return table, _read(folder / "plain.csv", HEADINGS, plain, target)
