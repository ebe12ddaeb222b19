"""The wait for the scores of "Train all" in the window, on the 5,000 rows of churn.xlsx."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.measuring import BenchmarkResult, speedup_result
from benchmarks.window import WindowBench

_CHURN = Path(__file__).parents[1] / "tests" / "data" / "churn.xlsx"


def run() -> Iterator[BenchmarkResult]:
    waits: dict[int, float] = {}  # by spec id, the seconds until its score came
    with TemporaryDirectory() as folder, WindowBench(Path(folder)) as bench:
        bench.open(_CHURN)
        session = bench.window.session
        start = time.perf_counter()

        def record_scores() -> None:
            for spec in session.document.project.specs[1:]:
                if session.results.result_for(spec.id).evaluation:
                    waits.setdefault(spec.id, time.perf_counter() - start)

        session.results.changed.connect(record_scores)
        session.train_all()
        bench.settle()
    case = "Train all on churn.xlsx: half of the scores, against the last"
    yield speedup_result(case, median(waits.values()), max(waits.values()), 5)
