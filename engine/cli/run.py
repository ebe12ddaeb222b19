import json
import sys
from collections.abc import Callable, Sequence

from engine.cli.answer import Answer
from engine.cli.arguments import language_given, parser
from engine.cli.classroom import save_working, worksheet
from engine.cli.describing import inspect, methods
from engine.cli.explaining import explain
from engine.cli.predicting import predict
from engine.cli.training import train
from engine.errors import DataError
from engine.export.renderer import Renderer
from engine.messages import set_language

FAULT_IN_INPUT = 2


def run(arguments: Sequence[str], renderer: Renderer, self_test: Callable[[str | None], int]) -> int:
    """Do one command and return its exit code. The parts that need Qt are handed in."""
    try:
        set_language(language_given(arguments))
        given = parser().parse_args(arguments)
        if given.command == "self-test":
            return self_test(given.screenshot)
        answers: dict[str, Callable[[], Answer]] = {
            "methods": methods,
            "inspect": lambda: inspect(given),
            "train": lambda: train(given, renderer),
            "predict": lambda: predict(given),
            "explain": lambda: explain(given) if given.out is None else save_working(given, renderer),
            "worksheet": lambda: worksheet(given, renderer),
        }
        answer = answers[given.command]()
        if given.json:
            print(json.dumps(answer.as_json(), ensure_ascii=False, indent=2))
        else:
            for place, paragraph in enumerate(answer.paragraphs):
                print("\n" * bool(place) + paragraph)
        sys.stdout.flush()  # so that a full disk is met here, not on Python's way out
    except DataError as error:
        print(error, file=sys.stderr)
        return FAULT_IN_INPUT
    return 0
