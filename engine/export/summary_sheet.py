from typing import Any

from engine.evaluation.evaluation import Evaluation
from engine.evaluation.notes import notes_on
from engine.evaluation.scores.catalogue import scores_for
from engine.export.book import Book, Value
from engine.export.page import Page
from engine.messages import Listing, Message, _
from engine.methods.mixins import important_features, validation_rows
from engine.methods.model import Model
from engine.table.remarks import remarks_for_a_report
from engine.version import VERSION

Entry = tuple[str, Value, str]  # label, value and the value's look
_MOST_INPUTS_RANKED = 20


def write_summary(
    book: Book,
    sheet: Any,
    model: Model,
    evaluation: Evaluation | None,
    limits: list[str],
    winner: Message | None,
) -> None:
    page = Page(book, sheet, [32, 62])
    page.line(
        0,
        _("{method} for “{target}”", method=model.method.title, target=model.data.schema.target)
        if evaluation
        else model.method.title.text(),
        "title wrap",
    )
    page.line(1, model.method.description.text(), "muted wrap")
    row, sections = 3, []
    said = [
        *([winner] if winner else ()),
        *(evaluation.cautions if evaluation else ()),
        *remarks_for_a_report(model.data.table, model.method.needs_a_target),
        *notes_on(model, evaluation),
        *limits,
    ]
    notes: list[Entry] = [("", note, "") for note in dict.fromkeys(map(str, said))]
    result, *rest = _sections(model, evaluation)
    for title, entries in (result, *[(_("Notes"), notes)] * bool(notes), *rest):
        sections.append(row)
        page.line(row, title, "section")
        for label, value, look in entries:
            row += 1
            if entries is notes:
                page.line(row, value)
            else:
                page.put(row, 0, label, "muted wrap")
                page.put(row, 1, value, f"left wrap {look}")
        row += 2
    page.line(row, _("Made with Chalktree {version}.", version=VERSION), "muted")
    page.write()
    page.break_pages(sections, (), row + 1)


def _scores(model: Model, evaluation: Evaluation | None) -> list[Entry]:
    facts: list[Entry] = [(label.text(), figure, "") for label, figure in model.summary()]
    if evaluation is None:
        return facts
    metric, look = evaluation.metric, "percent" if model.classes else "decimals"
    scores: list[Entry] = [
        (metric.title.text(), evaluation.score, f"{look} bold"),
        (_("Tested on"), evaluation.title.text(), ""),
        (metric.baseline_title.text(), evaluation.baseline, look),
        (metric.training_title.text(), evaluation.training_score, look),
        *facts,
    ]
    in_units = (score for score in scores_for(evaluation) if score.look == "brief")
    scores[1:1] = [(score.title.text(), score.of(evaluation), "brief") for score in in_units]
    if evaluation.unpruned is not None and model.classes:
        scores.append((_("Errors before pruning"), evaluation.unpruned.errors, ""))
        scores.append((_("Errors after pruning"), evaluation.trial.errors, ""))
    return scores


def _sections(model: Model, evaluation: Evaluation | None) -> list[tuple[str, list[Entry]]]:
    data, source = model.data, model.data.table.source
    table: list[Entry] = [
        (_("File"), source.name, ""),
        (_("Sheet"), source.sheet, ""),
        (_("Training rows"), len(data), ""),
        (_("Validation rows"), len(validation_rows(model)), ""),
        (_("Rows tested"), len(evaluation.trial) if evaluation else 0, ""),
        (_("Target"), data.schema.target if evaluation else "", ""),
        (_("Classes"), Listing(model.classes, most=40).text(), ""),
        (_("Inputs"), Listing(data.schema.input_names, most=70).text(), ""),
    ]
    settings: list[Entry] = [
        (label.text(), value if isinstance(value, int) else value.text(), "")
        for label, value in model.settings.in_force(data.schema.task)
    ]
    importance: list[Entry] = [(name, share, "percent") for name, share in important_features(model)]
    sections = [
        (_("Result"), _scores(model, evaluation)),
        (_("Column importance, by impurity"), importance[:_MOST_INPUTS_RANKED]),
        (_("Data"), [entry for entry in table if entry[1]]),
        (_("Settings"), [*settings, (_("Seed"), evaluation.seed if evaluation else data.seed, "")]),
    ]
    return [(title, entries) for title, entries in sections if entries]
