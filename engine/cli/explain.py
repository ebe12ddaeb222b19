"""`chalktree explain`."""

import re
from argparse import Namespace

from engine.cli.output import CommandOutput
from engine.cli.request import request_from_args
from engine.errors import DataError
from engine.messages import message, quote_names
from engine.models.base import Model
from engine.working.render.latex import step_latex
from engine.working.render.text import step_text


def run_explain(given: Namespace) -> CommandOutput:
    model = request_from_args(given).get_or_fit_model()
    working = model.explain(None if given.row is None else parse_case(given.row, model))
    write = step_latex if given.latex else step_text
    return CommandOutput(
        (write(step, given.decimals) for step in working),
        lambda: {
            "steps": [{"title": str(step.title), "text": write(step, given.decimals)} for step in working]
        },
    )


def parse_case(text: str, model: Model) -> dict[str, str]:
    """A comma ends a value only where another name and = follow, so values may hold commas."""
    names = sorted(model.data.schema.input_names, key=len, reverse=True)
    name = "|".join([*map(re.escape, names), "[^,，=]+?"])
    start, *pairs = re.split(rf"(?:^|[,，])\s*({name})\s*=", text)
    if start.strip() or not pairs:
        raise DataError(
            message("“{text}” does not give values by name.", text=text),
            message(
                "Write name=value for each input, with commas between. The inputs are {names}.",
                names=quote_names(model.data.schema.input_names, 30),
            ),
        )
    return {name: value.strip() for name, value in zip(pairs[::2], pairs[1::2], strict=True)}
