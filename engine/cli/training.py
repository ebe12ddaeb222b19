"""`chalktree train`."""

from argparse import Namespace
from dataclasses import asdict, replace
from itertools import combinations
from pathlib import Path

import numpy as np

from engine.cli.answer import Answer, listed
from engine.cli.opening import request_given
from engine.digits import percent
from engine.evaluation import tables
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.notes import notes_on
from engine.evaluation.scores.catalogue import scores_for
from engine.export.renderer import Renderer
from engine.export.report import Report
from engine.export.report_contents import ReportedModel
from engine.export.row_figures import TABLE_SUFFIXES, export_figures
from engine.export.sql.dialects import DIALECTS, STANDARD
from engine.export.tree_file import export_tree
from engine.files import OutputFile, WriteError
from engine.messages import Message, _, message, shown
from engine.methods.mixins import important_features, oob_error
from engine.methods.model import Model
from engine.progress import unwatched
from engine.project.file import write_project
from engine.table.remarks import remarks_on
from engine.working.as_text import aligned
from engine.working.conditions import all_of

_MOST_RULES_PRINTED, _ROWS_PRINTED = 50, 10


def train(given: Namespace, renderer: Renderer) -> Answer:
    request = request_given(given)
    # A name that is refused is refused now, before the training and before any other file is written.
    report = request.output(given.report) if given.report else None
    exports = [request.output(name) for name in given.export]
    _require_different_files([output for output in (report, *exports) if output])
    model = request.model()
    evaluation = request.fitted.project.test(model)
    saved = []
    if report:
        entry = ReportedModel(model.method.title.text(), model, evaluation, recipe_id=request.recipe.id)
        Report([entry], given.sheets, given.decimals, renderer, request.fitted.project).write(report)
        saved.append(_("The report is saved as “{file}”.", file=given.report))
    saved += [_export(given, model, output, renderer) for output in exports]
    if given.save:
        models = {**request.fitted.fitted, request.recipe.id: model}
        write_project(replace(request.fitted, fitted=models), Path(given.save))
        saved.append(_("The project is saved as “{file}”.", file=given.save))
    notes = [
        *remarks_on(model.data.table, model.method.needs_a_target),
        *notes_on(model, evaluation),
        *_without_effect(given, model),
        *(note for output in (report, *exports) if output for note in output.notes),
    ]
    in_force = model.settings.in_force(model.data.schema.task)
    figures = [
        [_("Method"), str(model.method.title)],
        *(_headline(model, evaluation) if evaluation else ()),
        *([str(label), shown(value)] for label, value in dict([*model.summary(), *in_force]).items()),
    ]
    paragraphs = [
        aligned(figures),
        *(_scores(model, evaluation) if evaluation else ()),
        *_findings(model),
        *_rules(model),
        *_importance(model),
        *listed(notes),
        *saved,
    ]
    return Answer(
        paragraphs,
        lambda: {
            "method": model.method.name,
            "settings": asdict(model.settings),
            "target": model.data.schema.target if evaluation else None,
            "classes": model.classes,
            "notes": [str(note) for note in notes],
            **(_test_json(evaluation) if evaluation else {"evaluation": None}),
            **model.to_json(),
        },
    )


def _require_different_files(outputs: list[OutputFile]) -> None:
    for one, other in combinations(outputs, 2):
        if str(one.path.resolve()).casefold() == str(other.path.resolve()).casefold():
            raise WriteError(
                message(
                    "“{file}” is named twice, so one export would replace the other.", file=other.path.name
                ),
                message("Give each a name of its own."),
            )


def _export(given: Namespace, model: Model, output: OutputFile, renderer: Renderer) -> str:
    """Write a tree or a forest's figures, and return the sentence that says where it went."""
    file = str(output.path)
    if model.ensemble and output.suffix in TABLE_SUFFIXES:
        export_figures(model, output)
        return _("The table is saved as “{file}”.", file=file)
    dialect = DIALECTS[given.sql_dialect] if given.sql_dialect else STANDARD
    export_tree(model, output, renderer, dialect)
    if model.ensemble:
        return replace(model.ensemble.wording.first_tree_is_saved, arguments={"file": file}).text()
    return _("The tree is saved as “{file}”.", file=file)


def _headline(model: Model, evaluation: Evaluation) -> list[list[str]]:
    metric = evaluation.metric
    return [
        [_("Target"), model.data.schema.target],
        [_("Tested on"), str(evaluation.title)],
        [str(metric.title), metric.text(evaluation.score)],
        [str(metric.baseline_title), metric.text(evaluation.baseline)],
        [str(metric.training_title), metric.text(evaluation.training_score)],
    ]


def _scores(model: Model, evaluation: Evaluation) -> list[str]:
    found = [tables.comparison({model.method.title.text(): evaluation})]
    found += [tables.confusion(evaluation)] if model.classes else []
    texts = [aligned(each.texts(), [False, *[True] * len(each.headings)]) for each in found]
    return [*texts, *filter(None, [tables.pruning_errors(evaluation)])]


def _findings(model: Model) -> list[str]:
    """Only what is quickly found: the out-of-bag error, or else the rows that score highest."""
    if model.method.needs_a_target:
        error = oob_error(model, unwatched)
        return [] if error is None else [_("Out-of-bag error: {error}", error=error)]
    data = model.data
    places = np.argsort(-data.y, kind="stable")[:_ROWS_PRINTED]
    rows = zip(data.table.row_labels(data.rows[places].tolist()), data.y[places].tolist(), strict=True)
    return [
        aligned(
            [[_("Row"), data.schema.target], *([name, shown(score)] for name, score in rows)], [False, True]
        )
    ]


def _rules(model: Model) -> list[str]:
    lines: list[str] = []
    for rule in model.tree.rules() if model.tree else ():
        if len(lines) == _MOST_RULES_PRINTED:
            lines.append(_("These are the first {n} rules.", n=_MOST_RULES_PRINTED))
            break
        if rule.conditions:
            lines.append(
                _("If {conditions}, then {label}.", conditions=all_of(rule.conditions), label=rule.label)
            )
        else:
            lines.append(_("Always {label}.", label=rule.label))
    return ["\n".join(lines)] if lines else []


def _importance(model: Model) -> list[str]:
    rows = [[name, percent(share)] for name, share in important_features(model)]
    return [aligned([[_("Column"), _("Importance")], *rows], [False, True])] if rows else []


def _without_effect(given: Namespace, model: Model) -> list[Message]:
    settings, task = model.settings, model.data.schema.task
    return [
        message("With the other settings as they are, “{name}” has no effect.", name=name)
        for name, declared in settings.declarations().items()
        if name in dict(given.set)
        and not declared.bears_on(settings, task)
        and getattr(settings, name) != getattr(model.method.defaults, name)
    ]


def _test_json(evaluation: Evaluation) -> dict[str, object]:
    key, scores = evaluation.metric.key, scores_for(evaluation)
    return {
        f"training_{key}": evaluation.training_score,
        "evaluation": {
            "scheme": evaluation.scheme,
            key: evaluation.score,
            "baseline": evaluation.baseline,
            "chose_the_pruning": evaluation.chose_the_pruning,
            "rows": len(evaluation.trial),
            "scores": {score.key: score.of(evaluation) for score in scores if score.look != "seconds"},
            "warnings": list(map(str, evaluation.cautions)),
        },
    }
