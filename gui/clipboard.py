import csv
import io
from collections.abc import Iterable

from PySide6.QtGui import QGuiApplication

from engine.export.table_file import inert


def copy_table(lines: Iterable[Iterable[str]]) -> None:
    """As Excel pastes it: into cells, with no text taken for a formula."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(inert, line) for line in lines)
    QGuiApplication.clipboard().setText(text.getvalue())
