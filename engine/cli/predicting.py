"""The command that predicts new rows."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from engine.cli.answer import Answer
from engine.cli.opening import reading_given
from engine.digits import brief
from engine.errors import DataError
from engine.evaluation.predictions import Predictions, predictions_for
from engine.export.excel_limits import NoRoomError
from engine.export.predictions_file import losses_of_a_copy, why_no_copy, write_copy, write_fresh
from engine.files import OutputFile
from engine.messages import Listing, _, message, sentences
from engine.methods.formatting import format_score, prediction_heading, score_heading
from engine.project.file import load_project
from engine.project.fitted import FittedProject
from engine.project.project import Recipe
from engine.table.reading.reader import read_table
from engine.table.source import HOLDS_THE_NEW_ROWS
from engine.working.as_text import aligned


def predict(given: Namespace) -> Answer:
    saved = load_project(given.project)
    recipe = _recipe(saved, given.method)
    table = read_table(given.new, **reading_given(given))
    output = None
    if given.out:
        output = OutputFile(
            Path(given.out), [*saved.input_files(), *table.source.input_files(HOLDS_THE_NEW_ROWS)]
        )
    found = predictions_for(saved.model_of(recipe), table, model_name=saved.project.name_of(recipe))
    notes = [*map(str, found.table.notes), *map(str, found.notes)]
    if output:
        _write(found, output, given.fresh)
        notes += map(str, output.notes)
    return Answer(
        [
            _("{label}: {value}", label=_("Method"), value=found.model.method.title),
            _("The predictions are saved as “{file}”.", file=given.out) if given.out else _listed(found),
            *notes,
        ],
        lambda: {
            "method": found.model.method.name,
            "classes": found.model.classes,
            "rows": len(found.table),
            "predictions": found.answers.tolist(),
            "probabilities": found.probabilities.tolist(),
            **({} if found.model.has_probabilities else {"scores": found.figures.tolist()}),
            "notes": notes,
        },
    )


def _recipe(saved: FittedProject, method_name: str | None) -> Recipe:
    recipes = saved.project.recipes
    if recipe := saved.chosen if method_name is None else saved.recipe_of_method(method_name):
        return recipe
    if not recipes:
        raise DataError(
            message("The project has no model."), message("Add one in the window, and save it again.")
        )
    raise DataError(
        message("The project has no model of the method “{name}”.", name=method_name),
        message("Its methods are {names}.", names=Listing([each.method_name for each in recipes])),
    )


def _write(found: Predictions, output: OutputFile, is_fresh: bool) -> None:
    """Write a copy of the workbook where that is wanted and possible, and else a new file."""
    reason = why_no_copy(found.table)
    if reason is None and not is_fresh and output.suffix == Path(found.table.source.path).suffix.lower():
        try:
            write_copy(found, output)
        except NoRoomError as error:
            if output.suffix != ".xlsx":
                raise
            reason = sentences(error.cause, message("So the predictions go in a new file."))
        else:
            output.notes.extend(losses_of_a_copy(found.table))
            return
    write_fresh(found, output)
    if reason and not is_fresh and output.suffix != ".csv":
        output.notes.append(reason)


def _listed(found: Predictions) -> str:
    labels, classes = found.table.row_labels(range(len(found.table))), found.model.classes
    rows = zip(labels, found.answers.tolist(), found.figures.tolist(), strict=True)
    lines = [
        [label, answer if classes else brief(answer), *map(partial(format_score, found.model), shares)]
        for label, answer, shares in rows
    ]
    return aligned(
        [
            [_("Row"), prediction_heading(found.model), *map(partial(score_heading, found.model), classes)],
            *lines,
        ]
    )
