import json
import sys
from collections.abc import Callable, Sequence

from engine.cli.arguments import build_parser, language_from_arguments
from engine.cli.classroom import run_handout, run_worksheet
from engine.cli.describe import run_inspect, run_methods
from engine.cli.explain import run_explain
from engine.cli.output import CommandOutput
from engine.cli.predict import run_predict
from engine.cli.train import run_train
from engine.errors import DataError
from engine.export.renderer import Renderer
from engine.messages import set_language

EXIT_BAD_INPUT = 2


def run_command(arguments: Sequence[str], renderer: Renderer, self_test: Callable[[str | None], int]) -> int:
    """Do one command and return its exit code. The parts that need Qt are handed in."""
    try:
        set_language(language_from_arguments(arguments))
        given = build_parser().parse_args(arguments)
        if given.command == "self-test":
            return self_test(given.screenshot)
        answers: dict[str, Callable[[], CommandOutput]] = {
            "methods": run_methods,
            "inspect": lambda: run_inspect(given),
            "train": lambda: run_train(given, renderer),
            "predict": lambda: run_predict(given),
            "explain": lambda: run_explain(given) if given.out is None else run_handout(given, renderer),
            "worksheet": lambda: run_worksheet(given, renderer),
        }
        answer = answers[given.command]()
        if given.json:
            print(json.dumps(answer.to_json(), ensure_ascii=False, indent=2))
        else:
            for place, paragraph in enumerate(answer.paragraphs):
                print("\n" * bool(place) + paragraph)
        sys.stdout.flush()  # so that a full disk is met here, not on Python's way out
    except DataError as error:
        print(error, file=sys.stderr)
        return EXIT_BAD_INPUT
    return 0
