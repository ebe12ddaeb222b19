"""The command `chalktree explain`."""

import re
from argparse import Namespace

from engine.cli.output import CommandOutput
from engine.cli.request import request_from_args
from engine.data.preparation_step import find_original_columns
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import message, quote_names
from engine.models.base import Model
from engine.preparation.new_rows import read_typed_case
from engine.working.render.latex import step_latex
from engine.working.render.text import step_text


def run_explain(args: Namespace) -> CommandOutput:
    """Run `chalktree explain`, which shows the working of the training or of the case in --row."""
    model = request_from_args(args).get_or_fit_model()
    working = model.explain(None if args.row is None else parse_case(args.row, model))
    render_step = step_latex if args.latex else step_text
    return CommandOutput(
        (render_step(step, args.decimals) for step in working),
        lambda: {
            "steps": [
                {"title": str(step.title), "text": render_step(step, args.decimals)} for step in working
            ]
        },
    )


def parse_case(text: str, model: Model) -> Table:
    """Return the prepared case of a text such as "a=1,b=x".

    A comma ends a value only where another name and = follow, so values may hold commas.
    """
    names = sorted(model.data.table.names, key=len, reverse=True)
    name_pattern = "|".join([*map(re.escape, names), "[^,，=]+?"])
    start, *names_and_values = re.split(rf"(?:^|[,，])\s*({name_pattern})\s*=", text)
    if start.strip() or not names_and_values:
        originals = find_original_columns(model.data.table, model.data.schema.input_names)
        raise DataError(
            message("“{text}” does not give values by name.", text=text),
            message(
                "Write name=value for each input, with commas between. The inputs are {names}.",
                names=quote_names((column.name for column in originals), 30),
            ),
        )
    values = dict(zip(names_and_values[::2], map(str.strip, names_and_values[1::2]), strict=True))
    return read_typed_case(model.data.table, model.data.schema.input_names, values)
