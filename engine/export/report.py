"""The report: a workbook to print and hand in."""

from os import PathLike
from pathlib import Path

from engine.digits import DEFAULT_DECIMALS
from engine.evaluation.evaluation import Evaluation, evaluate
from engine.export.book import writing_book
from engine.export.data_sheet import DataSheet
from engine.export.predictions_sheet import write_predictions
from engine.export.summary_sheet import write_summary
from engine.export.table_file import require_writable
from engine.export.tree_sheet import write_tree
from engine.export.working_sheet import write_working
from engine.files import WriteError
from engine.messages import _, message
from engine.methods.model import Model
from engine.progress import Progress, part, unwatched
from engine.table.table import Table


def export_report(
    model: Model,
    path: str | PathLike[str],
    *,
    evaluation: Evaluation | None = None,
    picture: bytes | None = None,
    decimals: int = DEFAULT_DECIMALS,
    progress: Progress = unwatched,
) -> None:
    """Write an .xlsx. `picture` is the tree as a PNG, which the engine cannot draw by itself."""
    path, table = Path(path), model.data.table
    _require_fit(table, path)
    evaluation = evaluation or evaluate(model, progress=part(progress, 0, 0.1))
    with writing_book(path, decimals) as book:
        names = (_("Summary"), _("Data"), _("Working"), _("Tree"), _("Predictions"))
        summary, data_sheet, working, tree, predictions = map(book.add_sheet, names)
        data = DataSheet(data_sheet, model)
        limits = write_working(book, working, model.explain(), data, part(progress, 0.1, 0.3))
        limits += write_tree(book, tree, model, picture)
        data.write(book, part(progress, 0.3, 0.75))
        write_predictions(book, predictions, model, evaluation, part(progress, 0.75, 0.95))
        write_summary(book, summary, model, evaluation, limits)


def _require_fit(table: Table, path: Path) -> None:
    if path.suffix.lower() != ".xlsx":
        raise WriteError(
            message("The report is a workbook, but “{file}” is not named as one.", file=path.name),
            message("Give a name that ends in .xlsx."),
        )
    require_writable(table, path)
