"""`chalktree explain`."""

import re
from argparse import Namespace

from engine.cli.answer import Answer
from engine.cli.opening import request_given
from engine.errors import DataError
from engine.messages import message, quoted
from engine.methods.model import Model
from engine.working.as_latex import step_latex
from engine.working.as_text import step_text


def explain(given: Namespace) -> Answer:
    model = request_given(given).model()
    working = model.explain(None if given.row is None else case_given(given.row, model))
    write = step_latex if given.latex else step_text
    return Answer(
        (write(step, given.decimals) for step in working),
        lambda: {
            "steps": [{"title": str(step.title), "text": write(step, given.decimals)} for step in working]
        },
    )


def case_given(text: str, model: Model) -> dict[str, str]:
    """A comma ends a value only where another name and = follow, so values may hold commas."""
    names = sorted(model.data.schema.input_names, key=len, reverse=True)
    name = "|".join([*map(re.escape, names), "[^,，=]+?"])
    start, *pairs = re.split(rf"(?:^|[,，])\s*({name})\s*=", text)
    if start.strip() or not pairs:
        raise DataError(
            message("“{text}” does not give values by name.", text=text),
            message(
                "Write name=value for each input, with commas between. The inputs are {names}.",
                names=quoted(model.data.schema.input_names, 30),
            ),
        )
    return {name: value.strip() for name, value in zip(pairs[::2], pairs[1::2], strict=True)}
