"""Copying a table to the clipboard."""

import csv
import io
from collections.abc import Iterable

from PySide6.QtGui import QGuiApplication

from engine.export.table_file import escape_csv_formula


def copy_table(rows: Iterable[Iterable[str]]) -> None:
    """Copy tab-separated text that Excel pastes into cells, with no text taken for a formula."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(map(escape_csv_formula, row) for row in rows)
    QGuiApplication.clipboard().setText(text.getvalue())
