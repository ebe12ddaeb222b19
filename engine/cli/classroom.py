"""The commands that write worksheets and hand-outs."""

from argparse import Namespace
from pathlib import Path

from engine.classroom.exercise import Exercise, exercises_of
from engine.classroom.handout import handout
from engine.classroom.worksheet import Blanking, Style
from engine.cli.answer import Answer, listed
from engine.cli.explaining import case_given
from engine.cli.opening import request_given
from engine.errors import DataError
from engine.export.classroom_files import HANDOUT_SUFFIXES, Order, require_suffix, write_papers
from engine.export.renderer import Renderer
from engine.messages import Listing, _, message
from engine.methods.model import Model
from engine.progress import unwatched


def worksheet(given: Namespace, renderer: Renderer) -> Answer:
    style = Style(Blanking(given.blank), given.self_check, given.decimals)
    request = request_given(given)
    output = request.output(given.out)
    exercise = _exercise(request.model(), given)
    order = Order(exercise, style, given.variants, request.fitted.seed, given.one_file)
    order.write(output, renderer)
    files = order.files(output.path)
    lines = (
        _("The exercise is saved as “{file}”, and its key as “{key}”.", file=str(file), key=str(key))
        for file, key in files
    )
    return Answer(
        ["\n".join(lines), *listed(output.notes)],
        lambda: {
            "worksheets": [{"exercise": str(file), "key": str(key)} for file, key in files],
            "notes": list(map(str, output.notes)),
        },
    )


def save_working(given: Namespace, renderer: Renderer) -> Answer:
    require_suffix(Path(given.out), HANDOUT_SUFFIXES)
    request = request_given(given)
    output = request.output(given.out)
    model = request.model()
    working = model.explain(None if given.row is None else case_given(given.row, model))
    write_papers([handout(model, working, given.row is None, given.decimals)], output, renderer, unwatched)
    return Answer([_("The working is saved as “{file}”.", file=given.out)], lambda: {"file": given.out})


def _exercise(model: Model, given: Namespace) -> Exercise:
    case = None if given.row is None else model.data.schema.case(case_given(given.row, model))
    exercises = {each.lesson.name: each for each in exercises_of(model, case)}
    if given.topic not in (None, *exercises):
        raise DataError(
            message("This model has no exercise on “{topic}”.", topic=given.topic),
            message("Its topics are {names}.", names=Listing(list(exercises))),
        )
    exercise = exercises[given.topic or next(iter(exercises))]
    if case and (given.variants or not exercise.lesson.is_about_a_case):
        raise DataError(
            message("A tree’s exercise has no case, and each variant has one of its own."),
            message("Leave out --row."),
        )
    return exercise
