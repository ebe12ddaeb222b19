from typing import Any

from engine.data.data_warnings import find_report_data_warnings
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.notes import collect_model_notes
from engine.evaluation.scores.catalogue import applicable_scores
from engine.export.xlsx.layout import SheetLayout
from engine.export.xlsx.workbook import ExcelValue, WorkbookWriter
from engine.messages import ItemList, Message, _
from engine.models.base import Model
from engine.models.mixins import important_features, validation_rows
from engine.version import VERSION

SummaryEntry = tuple[str, ExcelValue, str]  # label, value and the value's look
_MOST_INPUTS_RANKED = 20


def write_summary(
    book: WorkbookWriter,
    sheet: Any,
    model: Model,
    evaluation: Evaluation | None,
    limits: list[str],
    winner: Message | None,
) -> None:
    page = SheetLayout(book, sheet, [32, 62])
    page.put_line(
        0,
        _("{method} for “{target}”", method=model.method.title, target=model.data.schema.target)
        if evaluation
        else model.method.title.text(),
        "title wrap",
    )
    page.put_line(1, model.method.description.text(), "muted wrap")
    row, sections = 3, []
    said = [
        *([winner] if winner else ()),
        *(evaluation.score_warnings if evaluation else ()),
        *find_report_data_warnings(model.data.table, model.method.is_supervised),
        *collect_model_notes(model, evaluation),
        *limits,
    ]
    notes: list[SummaryEntry] = [("", note, "") for note in dict.fromkeys(map(str, said))]
    result, *rest = _sections(model, evaluation)
    for title, entries in (result, *[(_("Notes"), notes)] * bool(notes), *rest):
        sections.append(row)
        page.put_line(row, title, "section")
        for label, value, look in entries:
            row += 1
            if entries is notes:
                page.put_line(row, value)
            else:
                page.put(row, 0, label, "muted wrap")
                page.put(row, 1, value, f"left wrap {look}")
        row += 2
    page.put_line(row, _("Made with Chalktree {version}.", version=VERSION), "muted")
    page.write()
    page.set_page_breaks(sections, (), row + 1)


def _scores(model: Model, evaluation: Evaluation | None) -> list[SummaryEntry]:
    facts: list[SummaryEntry] = [(label.text(), figure, "") for label, figure in model.summary()]
    if evaluation is None:
        return facts
    metric, look = evaluation.metric, "percent" if model.classes else "decimals"
    scores: list[SummaryEntry] = [
        (metric.title.text(), evaluation.score, f"{look} bold"),
        (_("Tested on"), evaluation.title.text(), ""),
        (metric.baseline_title.text(), evaluation.baseline, look),
        (metric.training_title.text(), evaluation.training_score, look),
        *facts,
    ]
    in_units = (score for score in applicable_scores(evaluation) if score.style_name == "brief")
    scores[1:1] = [(score.title.text(), score.compute(evaluation), "brief") for score in in_units]
    if evaluation.unpruned_predictions is not None and model.classes:
        scores.append((_("Errors before pruning"), evaluation.unpruned_predictions.error_count, ""))
        scores.append((_("Errors after pruning"), evaluation.test_predictions.error_count, ""))
    return scores


def _sections(model: Model, evaluation: Evaluation | None) -> list[tuple[str, list[SummaryEntry]]]:
    data, source = model.data, model.data.table.source
    table: list[SummaryEntry] = [
        (_("File"), source.name, ""),
        (_("Sheet"), source.sheet, ""),
        (_("Training rows"), len(data), ""),
        (_("Validation rows"), len(validation_rows(model)), ""),
        (_("Rows tested"), len(evaluation.test_predictions) if evaluation else 0, ""),
        (_("Target"), data.schema.target if evaluation else "", ""),
        (_("Classes"), ItemList(model.classes, max_items=40).text(), ""),
        (_("Inputs"), ItemList(data.schema.input_names, max_items=70).text(), ""),
    ]
    settings: list[SummaryEntry] = [
        (label.text(), value if isinstance(value, int) else value.text(), "")
        for label, value in model.settings.describe_active(data.schema.task)
    ]
    importance: list[SummaryEntry] = [(name, share, "percent") for name, share in important_features(model)]
    sections = [
        (_("Result"), _scores(model, evaluation)),
        (_("Column importance, by impurity"), importance[:_MOST_INPUTS_RANKED]),
        (_("Data"), [entry for entry in table if entry[1]]),
        (_("Settings"), [*settings, (_("Seed"), evaluation.seed if evaluation else data.seed, "")]),
    ]
    return [(title, entries) for title, entries in sections if entries]
