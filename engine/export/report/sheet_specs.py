"""Every sheet that a report can have: its title, when it applies and what writes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from engine.evaluation.evaluation import Evaluation
from engine.evaluation.ranking import describe_winner
from engine.export.renderer import MAX_LEAVES_IN_A_WORKBOOK
from engine.export.report.calculator_sheet import write_calculator
from engine.export.report.contents import ReportedModel, ReportSheet
from engine.export.report.curves_sheet import write_curves
from engine.export.report.data_sheet import DataSheet
from engine.export.report.forest_sheets import build_sample_sheet, write_forest, write_row_statistics
from engine.export.report.predictions_sheet import write_predictions
from engine.export.report.scores_sheets import write_comparison, write_confusion
from engine.export.report.summary_sheet import write_summary
from engine.export.report.tree_sheet import write_plot, write_tree
from engine.export.report.working_sheet import write_working
from engine.export.xlsx.workbook import WorkbookWriter
from engine.messages import Message, message
from engine.models.base import Model
from engine.models.capabilities import Ensemble
from engine.models.mixins import model_graph, tree_diagram
from engine.progress import Progress

if TYPE_CHECKING:
    from engine.export.report.builder import Report


@dataclass(eq=False)
class ReportWriter:
    """What the sheets of one report share while it is written."""

    report: "Report"
    book: WorkbookWriter
    # These are XlsxWriter's worksheets, of the kinds that a report has only one of.
    shared_sheets: Mapping[ReportSheet, Any]
    limits: list[Message]  # notes on what the sheets so far have had to leave out

    @cached_property
    def evaluations(self) -> dict[str, Evaluation]:
        return {entry.name: entry.evaluation for entry in self.report.models if entry.evaluation}

    @cached_property
    def data(self) -> DataSheet:
        models = {entry.name: entry.model for entry in self.report.models if entry.has_own_sheets}
        return DataSheet(self.shared_sheets.get(ReportSheet.DATA), models)

    @cached_property
    def sample(self) -> DataSheet:
        return build_sample_sheet(self.shared_sheets[ReportSheet.SAMPLE], self.report.models[0].estimator)


@dataclass(frozen=True)
class SheetJob:
    """One worksheet to fill in, and the model that it is about."""

    writer: ReportWriter
    sheet: Any
    entry: ReportedModel
    progress: Progress

    @property
    def book(self) -> WorkbookWriter:
        return self.writer.book

    @property
    def model(self) -> Model:
        return self.entry.model


Wording = Message | Callable[[Model], Message]


@dataclass(frozen=True)
class SheetSpec:
    """One kind of sheet: its texts, the function that writes it, and when a report has it."""

    key: ReportSheet
    title: Wording
    description: Wording  # beside its check box in the window
    write: Callable[[SheetJob], Sequence[Message] | None]  # returns the limits that it had to apply
    applies_to: Callable[[Model], bool] = lambda model: True  # whether the window offers it for a first model
    has_content: Callable[["Report", ReportedModel], bool] = lambda report, entry: True
    is_per_model: bool = False  # or else there is one, about the first model
    needs: ReportSheet | None = None  # the sheet whose rows its formulas count


def resolve_wording(wording: Wording, model: Model) -> str:
    """Return a sheet's title or description, which may depend on the model."""
    return (wording if isinstance(wording, Message) else wording(model)).text()


def _is_supervised(model: Model) -> bool:
    return model.method.is_supervised


def _is_ensemble(model: Model) -> bool:
    return model.ensemble is not None


def _ensemble(model: Model) -> Ensemble:
    assert model.ensemble is not None
    return model.ensemble


def _has_tree(report: "Report", entry: ReportedModel) -> bool:
    if entry.model.ensemble:
        return entry is report.models[0] and entry.estimator.tree is not None
    return bool(entry.model.tree or entry.picture or (report.renderer and model_graph(entry.model)))


def _write_summary(job: SheetJob) -> None:
    limits = list(dict.fromkeys(map(str, [*job.writer.limits, *job.book.notes()])))
    best_model_note = describe_winner(job.writer.evaluations)
    write_summary(job.book, job.sheet, job.model, job.entry.evaluation, limits, best_model_note)


def _write_comparison(job: SheetJob) -> None:
    report = job.writer.report
    models = {entry.name: entry.model for entry in report.models}
    write_comparison(
        job.book,
        job.sheet,
        job.writer.evaluations,
        models,
        report.scored_class or job.model.data.class_of_interest,
    )


def _write_curves(job: SheetJob) -> None:
    report = job.writer.report
    write_curves(
        job.book, job.sheet, job.writer.evaluations, report.scored_class, report.model_selection_charts
    )


def _write_plot(job: SheetJob) -> None:
    report = job.writer.report
    assert report.renderer is not None
    assert report.project is not None
    picture = report.renderer.draw_plot(report.project, job.entry.spec_id, job.model)
    write_plot(job.book, job.sheet, job.model, picture)


def _write_tree(job: SheetJob) -> list[Message]:
    model = job.entry.estimator
    picture = job.entry.picture
    renderer = job.writer.report.renderer
    if renderer and (diagram := tree_diagram(model) or model_graph(model)):
        picture = renderer.draw_tree(diagram, ".png", MAX_LEAVES_IN_A_WORKBOOK)
    return write_tree(job.book, job.sheet, model, picture)


def _write_predictions(job: SheetJob) -> None:
    assert job.entry.evaluation is not None
    write_predictions(job.book, job.sheet, job.model, job.entry.evaluation, job.progress)


# In the workbook's order.
SHEET_SPECS = (
    SheetSpec(
        ReportSheet.SUMMARY,
        message("Summary"),
        message("Summary: source, notes, settings and result"),
        _write_summary,
    ),
    SheetSpec(
        ReportSheet.COMPARISON,
        message("Comparison"),
        message("Comparison: all scores"),
        _write_comparison,
        _is_supervised,
    ),
    SheetSpec(
        ReportSheet.CONFUSION,
        message("Confusion"),
        message("Confusion: matrices and scores by class"),
        lambda job: write_confusion(job.book, job.sheet, job.writer.evaluations),
        applies_to=lambda model: _is_supervised(model) and bool(model.classes),
    ),
    SheetSpec(
        ReportSheet.CURVES,
        message("Curves"),
        message("Curves, as Excel charts"),
        _write_curves,
        _is_supervised,
    ),
    SheetSpec(
        ReportSheet.PLOT,
        message("Plot"),
        message("Plot, as a picture"),
        _write_plot,
        has_content=lambda report, entry: bool(report.renderer and report.project),
    ),
    SheetSpec(
        ReportSheet.FOREST,
        lambda model: _ensemble(model).wording.name,
        lambda model: _ensemble(model).wording.sheet_description,
        lambda job: write_forest(job.book, job.sheet, job.model, _ensemble(job.model), job.progress),
        applies_to=_is_ensemble,
    ),
    SheetSpec(
        ReportSheet.ROWS,
        message("Each row"),
        lambda model: _ensemble(model).wording.rows_sheet_description,
        lambda job: write_row_statistics(job.book, job.sheet, job.model, _ensemble(job.model), job.progress),
        applies_to=_is_ensemble,
    ),
    SheetSpec(
        ReportSheet.TREE,
        message("Tree"),
        message("Tree: picture and rules"),
        _write_tree,
        has_content=_has_tree,
        is_per_model=True,
    ),
    SheetSpec(
        ReportSheet.CALCULATOR,
        message("Calculator"),
        message("Calculator: predicts a case that you type in"),
        lambda job: write_calculator(job.book, job.sheet, job.model, job.entry.case),
        is_per_model=True,
    ),
    SheetSpec(
        ReportSheet.PREDICTIONS,
        message("Predictions"),
        message("Predictions: every row, with the errors marked"),
        _write_predictions,
        applies_to=_is_supervised,
    ),
    SheetSpec(
        ReportSheet.WORKING,
        message("Working"),
        message("Working: every step, as live formulas"),
        lambda job: write_working(
            job.book, job.sheet, job.model, job.writer.data.for_model(job.model), job.progress
        ),
        is_per_model=True,
        needs=ReportSheet.DATA,
    ),
    SheetSpec(
        ReportSheet.MEMBER,
        message("One tree’s working"),
        message("One tree’s working, as live formulas"),
        lambda job: write_working(job.book, job.sheet, job.entry.estimator, job.writer.sample, job.progress),
        applies_to=_is_ensemble,
        needs=ReportSheet.SAMPLE,
    ),
    SheetSpec(
        ReportSheet.SAMPLE,
        message("Sample"),
        message("Sample, which that tree’s working needs"),
        lambda job: job.writer.sample.write(job.book, job.progress),
        applies_to=_is_ensemble,
    ),
    SheetSpec(
        ReportSheet.DATA,
        message("Data"),
        message("Data, which the Working needs"),
        lambda job: job.writer.data.write(job.book, job.progress),
    ),
)
