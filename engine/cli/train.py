"""The command `chalktree train`."""

from argparse import Namespace
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from engine.cli.output import CommandOutput, bullet_list, target_flag_notes
from engine.cli.request import request_from_args
from engine.data.row_counts import is_homework
from engine.evaluation import tables
from engine.evaluation.drivers import Drivers
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.gains import DecisionOutcome
from engine.evaluation.model_selection import tune
from engine.evaluation.notes import collect_model_notes, collect_model_warnings
from engine.evaluation.scores.catalogue import applicable_scores, decision_scores
from engine.export.renderer import Renderer
from engine.export.report.builder import Report
from engine.export.report.contents import ReportedModel
from engine.export.row_statistics import TABLE_SUFFIXES, export_row_statistics
from engine.export.text.sql.dialects import DIALECTS, STANDARD_DIALECT
from engine.export.tree_file import export_sql, export_tree
from engine.files import OutputFile, WriteError
from engine.formatting import format_percent
from engine.messages import Message, _, format_argument, join_sentences, message
from engine.models.base import Model
from engine.models.mixins import important_features, oob_error
from engine.preparation.data_warnings import find_data_warnings
from engine.preparation.suggestions import find_suggestions
from engine.preprocessing.row_labels import label_counted_rows
from engine.progress import ignore_progress
from engine.project.decision_format import decision_to_json
from engine.project.file import write_project
from engine.working.conditions import describe_conditions
from engine.working.render.text import align_columns

_MAX_RULES_PRINTED = 50
_ROWS_PRINTED = 10


def run_train(args: Namespace, renderer: Renderer) -> CommandOutput:
    """Run `chalktree train`, which trains and tests a model and writes the files that the flags name."""
    request = request_from_args(args)
    # A name that is refused is refused now, before the training and before any other file is written.
    report = request.output_file(args.report) if args.report else None
    exports = [request.output_file(name) for name in args.export]
    _require_different_files([output for output in (report, *exports) if output])
    model = request.get_or_fit_model()
    if args.tune:
        model = tune(model, args.tune, ignore_progress).with_decision(model.decision)
        request = request.with_settings(model.settings)
    evaluation = request.fitted_project.project.evaluate_model(model)
    drivers = None
    if evaluation and (args.drivers or not (args.json or is_homework(model.data.table))):
        drivers = Drivers.compute(model, evaluation, ignore_progress)
    saved_notices = []
    if report:
        entry = ReportedModel(model.method.title.text(), model, evaluation, spec_id=request.spec.id)
        replace(
            Report.of_one_model(entry, args.sheets, args.full),
            decimals=args.decimals,
            renderer=renderer,
            project=request.fitted_project.project,
            drivers=drivers,
        ).write(report)
        saved_notices.append(_("The report is saved as “{file}”.", file=args.report))
    saved_notices += [_export(args, model, output, renderer) for output in exports]
    if args.save:
        models = {**request.fitted_project.fitted_models, request.spec.id: model}
        write_project(replace(request.fitted_project, fitted_models=models), Path(args.save))
        saved_notices.append(_("The project is saved as “{file}”.", file=args.save))
    notes = [
        *collect_model_warnings(model, evaluation),
        *find_data_warnings(model.data.table, model.method.is_supervised),
        *(target_flag_notes(model.data.table) if model.method.is_supervised else ()),
        *find_suggestions(model.data.table),
        *collect_model_notes(model, evaluation),
        *_inactive_setting_notes(args, model),
        *(note for output in (report, *exports) if output for note in output.notes),
    ]
    steps = [str(step.describe()) for step in model.data.table.steps]
    paragraphs = [
        _format_summary(model, evaluation),
        *bullet_list(steps),
        *(_format_scores(model, evaluation) if evaluation else ()),
        *(_format_decision(evaluation) if evaluation else ()),
        *_format_diagnostics(model),
        *_format_rules(model),
        *(_format_drivers(drivers) if drivers else _format_importances(model)),
        *bullet_list(notes),
        *saved_notices,
    ]
    return CommandOutput(
        paragraphs,
        lambda: {
            "method": model.method.name,
            "settings": model.settings.to_json(),
            "target": model.data.schema.target if evaluation else None,
            "classes": model.classes,
            "positive": evaluation and evaluation.positive_class,
            "steps": steps,
            "notes": [str(note) for note in notes],
            **(_evaluation_json(evaluation) if evaluation else {"evaluation": None}),
            **({"drivers": _drivers_json(drivers)} if drivers else {}),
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


def _export(args: Namespace, model: Model, output: OutputFile, renderer: Renderer) -> str:
    """Write a tree or an ensemble's row statistics, and return the sentence that says where it went."""
    file = str(output.path)
    if model.ensemble and output.suffix in TABLE_SUFFIXES:
        export_row_statistics(model, output)
        return _("The table is saved as “{file}”.", file=file)
    dialect = DIALECTS[args.sql_dialect] if args.sql_dialect else STANDARD_DIALECT
    if output.suffix == ".sql":
        export_sql(model, output, dialect, args.sql_probability)
        return _("The model is saved as SQL in “{file}”.", file=file)
    export_tree(model, output, renderer, dialect)
    if model.ensemble:
        return replace(model.ensemble.wording.first_tree_is_saved, arguments={"file": file}).text()
    return _("The tree is saved as “{file}”.", file=file)


def _format_summary(model: Model, evaluation: Evaluation | None) -> str:
    """Return a table of the method, its main scores, the model's own facts and the active settings."""
    rows = [[_("Method"), str(model.method.title)]]
    if evaluation:
        metric = evaluation.metric
        rows += [
            [_("Target"), model.data.schema.target],
            [_("Tested on"), str(evaluation.title)],
        ]
        if model.data.class_of_interest:
            rows.append([_("Class of interest"), model.data.class_of_interest])
        if (lead := evaluation.lead_metric) is not metric:
            rows.append([str(lead.title), lead.format_score(evaluation.lead_score)])
        rows += [
            [str(metric.title), metric.format_score(evaluation.score)],
            [str(metric.baseline_title), metric.format_score(evaluation.baseline)],
            [str(metric.training_title), metric.format_score(evaluation.training_score)],
        ]
    active_settings = model.settings.describe_active(model.data.schema.task)
    summary = dict([*model.summary(), *active_settings])
    rows += [[str(label), format_argument(value)] for label, value in summary.items()]
    return align_columns(rows)


def _format_scores(model: Model, evaluation: Evaluation) -> list[str]:
    comparison = tables.comparison_table(
        {model.method.title.text(): evaluation}, model.data.class_of_interest
    )
    # A line for each score, since a console is too narrow for a column each.
    titles = [_("Score"), *(score.title.text() for score in applicable_scores(evaluation))]
    score_rows = [list(row) for row in zip(titles, *comparison.texts()[1:], strict=True)]
    paragraphs = [align_columns(score_rows, [False, True, True])]
    if evaluation.lead_metric is not evaluation.metric:
        paragraphs.append(evaluation.lead_metric.description.text())
    if model.classes:
        matrix = tables.confusion_table(evaluation)
        paragraphs.append(align_columns(matrix.texts(), [False] + [True] * len(matrix.headings)))
    if pruning_errors := tables.describe_pruning_errors(evaluation):
        paragraphs.append(pruning_errors)
    return paragraphs


def _format_decision(evaluation: Evaluation) -> list[str]:
    rule = evaluation.decision.describe(evaluation.classes, evaluation.positive_class)
    return [join_sentences(rule, DecisionOutcome(evaluation).describe()).text()] if rule else []


def _format_drivers(drivers: Drivers) -> list[str]:
    directions = {driver.name: driver.describe().text() for driver in drivers.foremost}
    importances = drivers.importances
    rows = [
        [name, text, directions.get(name, "")]
        for name, text in zip(importances.names, importances.texts(), strict=True)
    ]
    if not rows:
        return []
    table = align_columns([[_("Column"), _("Importance"), ""], *rows], [False, True, False])
    return [table, drivers.description.text()]


def _drivers_json(drivers: Drivers) -> list[dict[str, object]]:
    importances = drivers.importances
    assert importances.standard_deviations is not None
    return [
        {
            "column": name,
            "copies": list(importances.copies.get(name, ())),
            "importance": value,
            "standard_error": error,
        }
        for name, value, error in zip(
            importances.names,
            importances.values.tolist(),
            importances.standard_deviations.tolist(),
            strict=True,
        )
    ]


def _format_diagnostics(model: Model) -> list[str]:
    """Return only what is quick to compute: the out-of-bag error, or else the rows that score highest."""
    if model.method.is_supervised:
        error = oob_error(model, ignore_progress)
        return [] if error is None else [_("Out-of-bag error: {error}", error=error)]
    data = model.data
    top_indices = data.first_copies[np.argsort(-data.y[data.first_copies], kind="stable")[:_ROWS_PRINTED]]
    labels = label_counted_rows(data, data.rows[top_indices])
    scores = data.y[top_indices].tolist()
    rows = [[label, format_argument(score)] for label, score in zip(labels, scores, strict=True)]
    return [align_columns([[_("Row"), data.schema.target], *rows], [False, True])]


def _format_rules(model: Model) -> list[str]:
    lines: list[str] = []
    for rule in model.tree.rules() if model.tree else ():
        if len(lines) == _MAX_RULES_PRINTED:
            lines.append(_("These are the first {n} rules.", n=_MAX_RULES_PRINTED))
            break
        conditions = describe_conditions(rule.conditions)
        if rule.conditions and rule.class_rate:
            rate = rule.class_rate.describe()
            lines.append(
                _(
                    "If {conditions}, then {label} ({rate}).",
                    conditions=conditions,
                    label=rule.label,
                    rate=rate,
                )
            )
        elif rule.conditions:
            lines.append(_("If {conditions}, then {label}.", conditions=conditions, label=rule.label))
        else:
            lines.append(_("Always {label}.", label=rule.label))
    return ["\n".join(lines)] if lines else []


def _format_importances(model: Model) -> list[str]:
    rows = [[name, format_percent(importance)] for name, importance in important_features(model)]
    return [align_columns([[_("Column"), _("Importance")], *rows], [False, True])] if rows else []


def _inactive_setting_notes(args: Namespace, model: Model) -> list[Message]:
    """Return a note for each setting that --set changes but that the other settings make inactive."""
    settings = model.settings
    task = model.data.schema.task
    return [
        message("With the other settings as they are, “{name}” has no effect.", name=name)
        for name, setting in settings.declarations().items()
        if name in dict(args.set)
        and not setting.is_active(settings, task)
        and getattr(settings, name) != getattr(model.method.settings_when_named(model.data.table), name)
    ]


def _evaluation_json(evaluation: Evaluation) -> dict[str, object]:
    key = evaluation.metric.key
    scores = applicable_scores(evaluation)
    return {
        f"training_{key}": evaluation.training_score,
        "evaluation": {
            "scheme": evaluation.scheme,
            "lead": evaluation.lead,
            key: evaluation.score,
            "baseline": evaluation.baseline,
            "chose_the_pruning": evaluation.test_rows_chose_pruning,
            "rows": len(evaluation.test_predictions),
            "scores": {
                score.key: score.compute(evaluation) for score in scores if score.style_name != "seconds"
            },
            "cost": DecisionOutcome(evaluation).cost if evaluation.decision.costs else None,
            "decision": _decision_json(evaluation),
            "warnings": list(map(str, evaluation.warnings)),
        },
    }


def _decision_json(evaluation: Evaluation) -> dict[str, object] | None:
    """Return the decision and its figures. A test on the training rows promises no gain."""
    if (choice := decision_to_json(evaluation.decision)) is None:
        return None
    outcome = DecisionOutcome(evaluation)
    figures = {score.key: score.compute(evaluation) for score in decision_scores(evaluation)}
    if not outcome.is_held_out:
        figures.pop("gain", None)
    cutoff = evaluation.decision.min_probability if outcome.has_cutoff else None
    return choice | figures | {"cutoff": cutoff}
