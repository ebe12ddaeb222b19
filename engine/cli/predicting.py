"""The command that predicts new rows."""

from argparse import Namespace
from pathlib import Path

from engine.cli.answer import Answer
from engine.cli.opening import reading_given
from engine.digits import brief
from engine.errors import DataError
from engine.evaluation.predictions import Predictions, predictions_for
from engine.export.predictions_file import losses_of_a_copy, why_no_copy, write_copy, write_fresh
from engine.messages import Listing, Message, _, message
from engine.methods.model import Model
from engine.project.file import load_project
from engine.table.reading.reader import read_table
from engine.working.as_text import aligned


def predict(given: Namespace) -> Answer:
    found = predictions_for(_model(given), read_table(given.new, **reading_given(given)))
    notes = [*map(str, found.table.notes), *map(str, found.notes)]
    if given.out:
        notes += map(str, _write(found, Path(given.out), given.fresh))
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


def _model(given: Namespace) -> Model:
    saved = load_project(given.project)
    recipes = saved.project.recipes
    if recipe := next((each for each in recipes if given.method in (None, each.method_name)), None):
        return saved.fitted.get(recipe.id) or saved.project.fit(recipe)
    if not recipes:
        raise DataError(
            message("The project has no model."), message("Add one in the window, and save it again.")
        )
    raise DataError(
        message("The project has no model of the method “{name}”.", name=given.method),
        message("Its methods are {names}.", names=Listing([each.method_name for each in recipes])),
    )


def _write(found: Predictions, path: Path, is_fresh: bool) -> list[Message]:
    reason = why_no_copy(found.table)
    if (
        reason is None
        and not is_fresh
        and path.suffix.lower() == Path(found.table.source.path).suffix.lower()
    ):
        write_copy(found, path)
        return losses_of_a_copy(found.table)
    write_fresh(found, path)
    return [reason] if reason and not is_fresh and path.suffix.lower() != ".csv" else []


def _listed(found: Predictions) -> str:
    labels, classes = found.table.row_labels(range(len(found.table))), found.model.classes
    rows = zip(labels, found.answers.tolist(), found.figures.tolist(), strict=True)
    lines = [
        [label, answer if classes else brief(answer), *map(found.model.figure_text, shares)]
        for label, answer, shares in rows
    ]
    return aligned([[_("Row"), found.model.answer_title, *map(found.model.figure_title, classes)], *lines])
