"""The report: a workbook to print and hand in."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from engine.digits import DEFAULT_DECIMALS
from engine.errors import DataError
from engine.evaluation.evaluation import Evaluation, evaluate
from engine.export.book import Book, writing_book
from engine.export.calculator_sheet import write_calculator
from engine.export.curves_sheet import write_curves
from engine.export.data_sheet import DataSheet
from engine.export.forest_sheets import sample_sheet, write_forest, write_rows
from engine.export.predictions_sheet import write_predictions
from engine.export.scores_sheets import write_comparison, write_confusion
from engine.export.summary_sheet import write_summary
from engine.export.table_file import require_fit_on_a_sheet
from engine.export.tree_sheet import write_plot, write_tree
from engine.export.working_sheet import write_working
from engine.files import OutputFile, WriteError
from engine.messages import Listing, Message, _, message
from engine.methods.model import Method, Model
from engine.progress import Progress, part, unwatched
from engine.table.source import HOLDS_THE_TEST_ROWS
from engine.table.table import Table
from engine.working.chart import Chart


class Sheet(StrEnum):
    """In the workbook's order. The words are those of the command line."""

    SUMMARY = "summary"
    COMPARISON = "comparison"
    CONFUSION = "confusion"
    CURVES = "curves"
    PLOT = "plot"
    FOREST = "forest"
    ROWS = "rows"
    TREE = "tree"
    CALCULATOR = "calculator"
    PREDICTIONS = "predictions"
    WORKING = "working"
    MEMBER = "member"
    SAMPLE = "sample"
    DATA = "data"


SHEET_NAMES = {
    Sheet.SUMMARY: message("Summary"),
    Sheet.COMPARISON: message("Comparison"),
    Sheet.CONFUSION: message("Confusion"),
    Sheet.CURVES: message("Curves"),
    Sheet.PLOT: message("Plot"),
    Sheet.FOREST: message("Forest"),
    Sheet.ROWS: message("Each row"),
    Sheet.TREE: message("Tree"),
    Sheet.CALCULATOR: message("Calculator"),
    Sheet.PREDICTIONS: message("Predictions"),
    Sheet.WORKING: message("Working"),
    Sheet.MEMBER: message("One tree’s working"),
    Sheet.SAMPLE: message("Sample"),
    Sheet.DATA: message("Data"),
}
_ONE_FOR_EACH_MODEL = (Sheet.TREE, Sheet.CALCULATOR, Sheet.WORKING)
OF_A_FOREST = frozenset({Sheet.FOREST, Sheet.ROWS, Sheet.MEMBER, Sheet.SAMPLE})
OF_A_TEST = frozenset({Sheet.COMPARISON, Sheet.CONFUSION, Sheet.CURVES, Sheet.PREDICTIONS})
COUNTED_BY = {Sheet.DATA: Sheet.WORKING, Sheet.SAMPLE: Sheet.MEMBER}  # whose formulas need its rows


def sheets_for(method: Method, has_classes: bool) -> set[Sheet]:
    """Those that a report can have if this is its first model's method."""
    sheets = set(Sheet) - (frozenset() if method.grows_a_forest else OF_A_FOREST)
    return sheets - (OF_A_TEST if not method.needs_a_target else set() if has_classes else {Sheet.CONFUSION})


@dataclass(frozen=True, eq=False)
class Subject:
    model: Model
    evaluation: Evaluation | None  # for a model with no target
    picture: bytes | None = None  # of the tree, as a PNG
    case: Table | None = None  # that the Calculator starts with
    member: int = 0  # the one of a forest's trees that is shown
    has_own_sheets: bool = True  # or else it is only compared

    @cached_property
    def tree(self) -> Model:
        return self.model.member(self.member) if self.model.members else self.model


@dataclass(frozen=True, eq=False)
class Report:
    subjects: Mapping[
        str, Subject
    ]  # by name; the first is the one that the summary and the predictions are of
    sheets: Collection[str] = tuple(Sheet)
    plot: bytes | None = None
    studies: Sequence[Chart] = ()
    positive: str | None = None  # the class that the curves are for
    decimals: int = DEFAULT_DECIMALS

    def write(self, output: OutputFile, progress: Progress = unwatched) -> None:
        if output.suffix != ".xlsx":
            raise WriteError(
                message("The report is a workbook, but “{file}” is not named as one.", file=output.path.name),
                message("Give a name that ends in .xlsx."),
            )
        first = next(iter(self.subjects.values()))
        table = first.model.data.table
        require_fit_on_a_sheet(len(table), len(table.columns))
        with writing_book(output, self.decimals, progress) as book:
            sheets = {(kind, name): book.add_sheet(title) for kind, name, title in self._contents()}
            limits = self._write_all_but_the_summary(book, sheets, progress)
            if summary := sheets.get((Sheet.SUMMARY, "")):
                said = list(dict.fromkeys(map(str, [*limits, *book.notes()])))
                write_summary(book, summary, first.model, first.evaluation, said, self._winner())

    def _winner(self) -> Message | None:
        tested = {name: subject.evaluation for name, subject in self.subjects.items() if subject.evaluation}
        if len(tested) < 2:
            return None
        name, best = max(tested.items(), key=lambda item: item[1].score)
        return message(
            "Of the {n} models compared, {model} scores highest: {score}.",
            n=len(tested),
            model=name,
            score=best.metric.text(best.score),
        )

    def _contents(self) -> list[tuple[Sheet, str, str]]:
        """Each sheet's kind, its model if it has one of its own, and its title."""
        if unknown := set(self.sheets) - set(Sheet):
            raise DataError(
                message("A report has no sheet “{name}”.", name=min(unknown)),
                message("Its sheets are {names}.", names=Listing(list(Sheet), len(Sheet))),
            )
        first = next(iter(self.subjects.values()))
        wanted = {*self.sheets, *(rows for rows, working in COUNTED_BY.items() if working in self.sheets)}
        wanted &= sheets_for(first.model.method, bool(first.model.classes))
        wanted -= {Sheet.PLOT} if self.plot is None else set()
        in_full = {name: each for name, each in self.subjects.items() if each.has_own_sheets}
        trees = [
            name
            for name, each in in_full.items()
            if each.model.method.grows_a_tree or each.picture or (each is first and each.model.members)
        ]
        wanted -= set() if trees else {Sheet.TREE}
        is_one = len(in_full) == 1
        return [
            (
                kind,
                name,
                _("{sheet} {model}", sheet=title, model=name) if name and not is_one else title.text(),
            )
            for kind, title in SHEET_NAMES.items()
            if kind in (wanted or {Sheet.SUMMARY})
            for name in (trees if kind is Sheet.TREE else in_full if kind in _ONE_FOR_EACH_MODEL else [""])
        ]

    def _write_all_but_the_summary(
        self, book: Book, sheets: dict[tuple[Sheet, str], Any], progress: Progress
    ) -> list[Message]:
        """Returns the limits that had to be applied."""
        evaluations = {
            name: subject.evaluation for name, subject in self.subjects.items() if subject.evaluation
        }
        models = {name: subject.model for name, subject in self.subjects.items()}
        worked = {name: subject.model for name, subject in self.subjects.items() if subject.has_own_sheets}
        data, limits = DataSheet(sheets.get((Sheet.DATA, "")), worked), list[Message]()
        first = next(iter(self.subjects.values()))
        sample = sample_sheet(sheets[Sheet.SAMPLE, ""], first.tree) if (Sheet.SAMPLE, "") in sheets else None
        for place, ((kind, name), sheet) in enumerate(sheets.items()):
            own = part(progress, 0.95 * place / len(sheets), 0.95 * (place + 1) / len(sheets))
            own(0)
            subject = self.subjects.get(name) or first
            match kind:
                case Sheet.COMPARISON:
                    write_comparison(book, sheet, evaluations, models, self.positive)
                case Sheet.CONFUSION:
                    write_confusion(book, sheet, evaluations)
                case Sheet.CURVES:
                    write_curves(book, sheet, evaluations, self.positive, self.studies)
                case Sheet.PLOT if self.plot:
                    write_plot(book, sheet, subject.model, self.plot)
                case Sheet.TREE:
                    limits += write_tree(book, sheet, subject.tree, subject.picture)
                case Sheet.FOREST:
                    write_forest(book, sheet, subject.model, own)
                case Sheet.ROWS:
                    write_rows(book, sheet, subject.model, own)
                case Sheet.MEMBER if sample:
                    limits += write_working(book, sheet, subject.tree, sample, own)
                case Sheet.SAMPLE if sample:
                    sample.write(book, own)
                case Sheet.CALCULATOR:
                    limits += write_calculator(book, sheet, subject.model, subject.case)
                case Sheet.PREDICTIONS if subject.evaluation:
                    write_predictions(book, sheet, subject.model, subject.evaluation, own)
                case Sheet.WORKING:
                    limits += write_working(book, sheet, subject.model, data.seen_by(subject.model), own)
                case Sheet.DATA:
                    data.write(book, own)
        return limits


def export_report(
    model: Model,
    path: str | PathLike[str],
    *,
    evaluation: Evaluation | None = None,
    picture: bytes | None = None,
    sheets: Collection[str] = tuple(Sheet),
    decimals: int = DEFAULT_DECIMALS,
    progress: Progress = unwatched,
) -> None:
    """Write an .xlsx. `picture` is the tree as a PNG, which the engine cannot draw by itself."""
    inputs = model.data.table.source.input_files()
    if evaluation is not None:
        inputs += evaluation.table.source.input_files(HOLDS_THE_TEST_ROWS)
    output = OutputFile(Path(path), inputs)
    if evaluation is None and model.method.needs_a_target:
        evaluation = evaluate(model, progress=part(progress, 0, 0.1))
    subject = Subject(model, evaluation, picture)
    report = Report({model.method.title.text(): subject}, sheets, decimals=decimals)
    report.write(output, part(progress, 0.1, 1))
