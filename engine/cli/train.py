"""`chalktree train`."""

from argparse import Namespace
from dataclasses import asdict, replace
from itertools import combinations
from pathlib import Path

import numpy as np

from engine.cli.output import CommandOutput, bullet_list
from engine.cli.request import request_from_args
from engine.data.data_warnings import find_data_warnings
from engine.evaluation import tables
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.notes import collect_model_notes
from engine.evaluation.scores.catalogue import applicable_scores
from engine.export.renderer import Renderer
from engine.export.report.builder import Report
from engine.export.report.contents import ReportedModel
from engine.export.row_statistics import TABLE_SUFFIXES, export_row_statistics
from engine.export.text.sql.dialects import DIALECTS, STANDARD_DIALECT
from engine.export.tree_file import export_tree
from engine.files import OutputFile, WriteError
from engine.formatting import format_percent
from engine.messages import Message, _, format_argument, message
from engine.models.base import Model
from engine.models.mixins import important_features, oob_error
from engine.progress import ignore_progress
from engine.project.file import write_project
from engine.working.conditions import describe_conditions
from engine.working.render.text import align_columns

_MOST_RULES_PRINTED, _ROWS_PRINTED = 50, 10


def run_train(given: Namespace, renderer: Renderer) -> CommandOutput:
    request = request_from_args(given)
    # A name that is refused is refused now, before the training and before any other file is written.
    report = request.output_file(given.report) if given.report else None
    exports = [request.output_file(name) for name in given.export]
    _require_different_files([output for output in (report, *exports) if output])
    model = request.get_or_fit_model()
    evaluation = request.fitted_project.project.evaluate_model(model)
    saved = []
    if report:
        entry = ReportedModel(model.method.title.text(), model, evaluation, spec_id=request.spec.id)
        Report([entry], given.sheets, given.decimals, renderer, request.fitted_project.project).write(report)
        saved.append(_("The report is saved as “{file}”.", file=given.report))
    saved += [_export(given, model, output, renderer) for output in exports]
    if given.save:
        models = {**request.fitted_project.fitted_models, request.spec.id: model}
        write_project(replace(request.fitted_project, fitted_models=models), Path(given.save))
        saved.append(_("The project is saved as “{file}”.", file=given.save))
    notes = [
        *find_data_warnings(model.data.table, model.method.is_supervised),
        *collect_model_notes(model, evaluation),
        *_without_effect(given, model),
        *(note for output in (report, *exports) if output for note in output.notes),
    ]
    in_force = model.settings.describe_active(model.data.schema.task)
    figures = [
        [_("Method"), str(model.method.title)],
        *(_headline(model, evaluation) if evaluation else ()),
        *(
            [str(label), format_argument(value)]
            for label, value in dict([*model.summary(), *in_force]).items()
        ),
    ]
    paragraphs = [
        align_columns(figures),
        *(_scores(model, evaluation) if evaluation else ()),
        *_findings(model),
        *_rules(model),
        *_importance(model),
        *bullet_list(notes),
        *saved,
    ]
    return CommandOutput(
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
        export_row_statistics(model, output)
        return _("The table is saved as “{file}”.", file=file)
    dialect = DIALECTS[given.sql_dialect] if given.sql_dialect else STANDARD_DIALECT
    export_tree(model, output, renderer, dialect)
    if model.ensemble:
        return replace(model.ensemble.wording.first_tree_is_saved, arguments={"file": file}).text()
    return _("The tree is saved as “{file}”.", file=file)


def _headline(model: Model, evaluation: Evaluation) -> list[list[str]]:
    metric = evaluation.metric
    return [
        [_("Target"), model.data.schema.target],
        [_("Tested on"), str(evaluation.title)],
        [str(metric.title), metric.format_score(evaluation.score)],
        [str(metric.baseline_title), metric.format_score(evaluation.baseline)],
        [str(metric.training_title), metric.format_score(evaluation.training_score)],
    ]


def _scores(model: Model, evaluation: Evaluation) -> list[str]:
    found = [tables.comparison_table({model.method.title.text(): evaluation})]
    found += [tables.confusion_table(evaluation)] if model.classes else []
    texts = [align_columns(each.texts(), [False, *[True] * len(each.headings)]) for each in found]
    return [*texts, *filter(None, [tables.describe_pruning_errors(evaluation)])]


def _findings(model: Model) -> list[str]:
    """Only what is quickly found: the out-of-bag error, or else the rows that score highest."""
    if model.method.is_supervised:
        error = oob_error(model, ignore_progress)
        return [] if error is None else [_("Out-of-bag error: {error}", error=error)]
    data = model.data
    places = np.argsort(-data.y, kind="stable")[:_ROWS_PRINTED]
    rows = zip(data.table.row_labels(data.rows[places].tolist()), data.y[places].tolist(), strict=True)
    return [
        align_columns(
            [[_("Row"), data.schema.target], *([name, format_argument(score)] for name, score in rows)],
            [False, True],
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
                _(
                    "If {conditions}, then {label}.",
                    conditions=describe_conditions(rule.conditions),
                    label=rule.label,
                )
            )
        else:
            lines.append(_("Always {label}.", label=rule.label))
    return ["\n".join(lines)] if lines else []


def _importance(model: Model) -> list[str]:
    rows = [[name, format_percent(share)] for name, share in important_features(model)]
    return [align_columns([[_("Column"), _("Importance")], *rows], [False, True])] if rows else []


def _without_effect(given: Namespace, model: Model) -> list[Message]:
    settings, task = model.settings, model.data.schema.task
    return [
        message("With the other settings as they are, “{name}” has no effect.", name=name)
        for name, declared in settings.declarations().items()
        if name in dict(given.set)
        and not declared.is_active(settings, task)
        and getattr(settings, name) != getattr(model.method.defaults, name)
    ]


def _test_json(evaluation: Evaluation) -> dict[str, object]:
    key, scores = evaluation.metric.key, applicable_scores(evaluation)
    return {
        f"training_{key}": evaluation.training_score,
        "evaluation": {
            "scheme": evaluation.scheme,
            key: evaluation.score,
            "baseline": evaluation.baseline,
            "chose_the_pruning": evaluation.test_rows_chose_pruning,
            "rows": len(evaluation.test_predictions),
            "scores": {
                score.key: score.compute(evaluation) for score in scores if score.style_name != "seconds"
            },
            "warnings": list(map(str, evaluation.score_warnings)),
        },
    }
