"""The commands that write worksheets and hand-outs."""

from argparse import Namespace
from pathlib import Path

from engine.classroom.exercise import Exercise, build_exercises
from engine.classroom.handout import build_handout
from engine.classroom.worksheet import BlankLevel, WorksheetOptions
from engine.cli.explain import parse_case
from engine.cli.output import CommandOutput, bullet_list
from engine.cli.request import request_from_args
from engine.errors import DataError
from engine.export.classroom.files import HANDOUT_SUFFIXES, WorksheetExport, require_suffix, write_papers
from engine.export.renderer import Renderer
from engine.messages import ItemList, _, message
from engine.models.base import Model
from engine.progress import ignore_progress


def run_worksheet(given: Namespace, renderer: Renderer) -> CommandOutput:
    style = WorksheetOptions(BlankLevel(given.blank), given.self_check, given.decimals)
    request = request_from_args(given)
    output = request.output_file(given.out)
    exercise = _exercise(request.get_or_fit_model(), given)
    order = WorksheetExport(exercise, style, given.variants, request.fitted_project.seed, given.one_file)
    order.write(output, renderer)
    files = order.output_paths(output.path)
    lines = (
        _("The exercise is saved as “{file}”, and its key as “{key}”.", file=str(file), key=str(key))
        for file, key in files
    )
    return CommandOutput(
        ["\n".join(lines), *bullet_list(output.notes)],
        lambda: {
            "worksheets": [{"exercise": str(file), "key": str(key)} for file, key in files],
            "notes": list(map(str, output.notes)),
        },
    )


def run_handout(given: Namespace, renderer: Renderer) -> CommandOutput:
    require_suffix(Path(given.out), HANDOUT_SUFFIXES)
    request = request_from_args(given)
    output = request.output_file(given.out)
    model = request.get_or_fit_model()
    working = model.explain(None if given.row is None else parse_case(given.row, model))
    write_papers(
        [build_handout(model, working, given.row is None, given.decimals)], output, renderer, ignore_progress
    )
    return CommandOutput(
        [_("The working is saved as “{file}”.", file=given.out)], lambda: {"file": given.out}
    )


def _exercise(model: Model, given: Namespace) -> Exercise:
    case = None if given.row is None else model.data.schema.build_case_table(parse_case(given.row, model))
    exercises = {each.lesson.name: each for each in build_exercises(model, case)}
    if given.topic not in (None, *exercises):
        raise DataError(
            message("This model has no exercise on “{topic}”.", topic=given.topic),
            message("Its topics are {names}.", names=ItemList(list(exercises))),
        )
    exercise = exercises[given.topic or next(iter(exercises))]
    if case and (given.variants or not exercise.lesson.has_case):
        raise DataError(
            message("A tree’s exercise has no case, and each variant has one of its own."),
            message("Leave out --row."),
        )
    return exercise
