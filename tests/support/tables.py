"""Where the tests get their tables."""

import csv
import os
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import engine
import resources
from engine.data import edits
from engine.files import OutputFile
from engine.models.registry import METHODS
from engine.preparation.category_steps import CategoryOrder
from engine.preparation.data_warnings import find_data_warnings
from engine.preparation.editing import add_step

ROOT = Path(__file__).parents[2]
HARD_CASES = ROOT / "tests" / "data" / "hard-cases"
FAULTS = ROOT / "tests" / "data" / "faults"
TYPED = ROOT / "tests" / "data" / "typed"
WORKED_EXAMPLES = ROOT / "tests" / "data" / "worked-examples"
EXAMPLES = resources.FOLDER / "examples"
TREES = ("id3", "c45", "cart")
FORESTS = ("random-forest", "bagging", "extra-trees", "trees-embedding", "isolation-forest")
ENSEMBLES = (*FORESTS, "gradient-boosting")
SUPERVISED = [name for name, method in METHODS.items() if method.is_supervised]


def shared(name):
    """Return a file of the public data that tests/data/README.md describes, or skip the test without it."""
    folder = os.environ.get("CHALKTREE_PUBLIC_DATA")
    if not folder:
        pytest.skip("CHALKTREE_PUBLIC_DATA is not set; see tests/data/README.md")
    path = Path(folder, name)
    if not path.exists():
        pytest.skip(f"CHALKTREE_PUBLIC_DATA has no {name}; see tests/data/README.md")
    return path


def example(name):
    return engine.read_table(EXAMPLES / f"{name}.csv")


def hard_case(name):
    return engine.read_table(HARD_CASES / f"{name}.csv")


def table_of(**columns):
    """Columns of text are categories, the others numbers, and the last is the target."""
    table = engine.Table.from_frame(pd.DataFrame(columns))
    for name, values in columns.items():
        is_text = any(isinstance(value, str) for value in values)
        table = table.with_role(name, "input").with_kind(name, "category" if is_text else "number")
    return table.with_role(list(columns)[-1], "target")


def with_orders(table, **orders):
    """Each named column becomes a scale of the given categories."""
    for name, categories in orders.items():
        table = add_step(table, CategoryOrder(name, tuple(categories)))
    return table


def output(path):
    """A file to write, with no input to protect."""
    return OutputFile(path, ())


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return path


def write_xlsx(path, rows, merged=(), **sheets):
    """Further sheets, by name, come first."""
    book = openpyxl.Workbook()
    for name, lines in {**sheets, "Sheet": rows}.items():
        sheet = book["Sheet"] if name == "Sheet" else book.create_sheet(name, len(book.worksheets) - 1)
        for line in lines:
            sheet.append(line)
    for area in merged:
        book["Sheet"].merge_cells(area)
    book.save(path)
    return path


def said(table):
    return " ".join(map(str, find_data_warnings(table)))


def contents(table):
    return {name: texts(table, name) for name in table.names}


def texts(table, name):
    return [table.column(name).text(row) for row in range(len(table))]


def with_marks(table, marks):
    place = len(table.columns)
    table = edits.rename_column(edits.insert_blank_columns(table, place, 1), place, "set")
    return edits.set_cell_texts(table, {place: (np.arange(len(table)), marks)}).with_role("set", "ignored")


def quick(method):
    """Settings that keep a test of every method short."""
    if method == "gradient-boosting":
        return {"rounds": 12}
    return {"trees": 12} if method in FORESTS else {}
