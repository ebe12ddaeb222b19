"""The command that predicts new rows."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from engine.cli.output import CommandOutput
from engine.cli.request import read_options_from_args
from engine.data.source import NEW_ROWS_OVERWRITE_MESSAGE
from engine.errors import DataError
from engine.evaluation.predictions import Predictions, predict_table
from engine.export.predictions_file import (
    find_copy_obstacle,
    find_copy_warnings,
    write_new_file,
    write_workbook_copy,
)
from engine.export.xlsx.limits import CannotAppendColumnsError
from engine.files import OutputFile
from engine.formatting import format_significant
from engine.io.reader import read_table
from engine.messages import ItemList, _, join_sentences, message
from engine.models.formatting import format_score, prediction_heading, score_heading
from engine.project.file import load_project
from engine.project.fitted import FittedProject
from engine.project.project import ModelSpec
from engine.working.render.text import align_columns


def run_predict(given: Namespace) -> CommandOutput:
    saved = load_project(given.project)
    recipe = _recipe(saved, given.method)
    table = read_table(given.new, **read_options_from_args(given))
    output = None
    if given.out:
        output = OutputFile(
            Path(given.out), [*saved.input_files(), *table.source.input_files(NEW_ROWS_OVERWRITE_MESSAGE)]
        )
    found = predict_table(saved.get_or_fit_model(recipe), table, model_name=saved.project.model_name(recipe))
    notes = [*map(str, found.table.notes), *map(str, found.notes)]
    if output:
        _write(found, output, given.fresh)
        notes += map(str, output.notes)
    return CommandOutput(
        [
            _("{label}: {value}", label=_("Method"), value=found.model.method.title),
            _("The predictions are saved as “{file}”.", file=given.out) if given.out else _listed(found),
            *notes,
        ],
        lambda: {
            "method": found.model.method.name,
            "classes": found.model.classes,
            "rows": len(found.table),
            "predictions": found.predicted.tolist(),
            "probabilities": found.probabilities.tolist(),
            **({} if found.model.has_probabilities else {"scores": found.scores.tolist()}),
            "notes": notes,
        },
    )


def _recipe(saved: FittedProject, method_name: str | None) -> ModelSpec:
    recipes = saved.project.specs
    if recipe := saved.chosen_spec if method_name is None else saved.find_spec_by_method(method_name):
        return recipe
    if not recipes:
        raise DataError(
            message("The project has no model."), message("Add one in the window, and save it again.")
        )
    raise DataError(
        message("The project has no model of the method “{name}”.", name=method_name),
        message("Its methods are {names}.", names=ItemList([each.method_name for each in recipes])),
    )


def _write(found: Predictions, output: OutputFile, is_fresh: bool) -> None:
    """Write a copy of the workbook where that is wanted and possible, and else a new file."""
    reason = find_copy_obstacle(found.table)
    if reason is None and not is_fresh and output.suffix == Path(found.table.source.path).suffix.lower():
        try:
            write_workbook_copy(found, output)
        except CannotAppendColumnsError as error:
            if output.suffix != ".xlsx":
                raise
            reason = join_sentences(error.cause, message("So the predictions go in a new file."))
        else:
            output.notes.extend(find_copy_warnings(found.table))
            return
    write_new_file(found, output)
    if reason and not is_fresh and output.suffix != ".csv":
        output.notes.append(reason)


def _listed(found: Predictions) -> str:
    labels, classes = found.table.row_labels(range(len(found.table))), found.model.classes
    rows = zip(labels, found.predicted.tolist(), found.scores.tolist(), strict=True)
    lines = [
        [
            label,
            answer if classes else format_significant(answer),
            *map(partial(format_score, found.model), shares),
        ]
        for label, answer, shares in rows
    ]
    return align_columns(
        [
            [_("Row"), prediction_heading(found.model), *map(partial(score_heading, found.model), classes)],
            *lines,
        ]
    )
