import csv
import io
from collections.abc import Iterable

from PySide6.QtGui import QGuiApplication

from engine.export.table_file import escape_csv_formula


def copy_table(lines: Iterable[Iterable[str]]) -> None:
    """As Excel pastes it: into cells, with no text taken for a formula."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        map(escape_csv_formula, line) for line in lines
    )
    QGuiApplication.clipboard().setText(text.getvalue())
