"""Writing the whole report from the window, against pandas writing the data alone."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import engine
from benchmarks.canvas import longest_stall, time_to_cancel
from benchmarks.measuring import Result, seconds, times_as_fast
from benchmarks.trees import classes_of
from benchmarks.window import Bench
from engine.evaluation.scheme import ValidationScheme
from engine.project.project import Project

_CHURN = Path(__file__).parents[1] / "tests" / "data" / "churn.xlsx"


def run() -> Iterator[Result]:
    with TemporaryDirectory() as folder, Bench(Path(folder)) as bench:
        export = partial(bench.window.exporter.write_report, path := Path(folder) / "report.xlsx")
        bench.open(_CHURN)
        ours = min(bench.until_settled(export) for _ in range(3))
        yield bench.in_frames("The report for churn.xlsx", ours, 300)

        x, y = classes_of(100_000)
        frame = pd.DataFrame(x.round(4)).add_prefix("x").assign(answer=pd.Series(y).map({0: "no", 1: "yes"}))
        bench.open_project(
            Project.default_for_table(engine.Table.from_frame(frame)).with_scheme(
                ValidationScheme.parse("holdout:0.3")
            )
        )
        path.unlink()
        ours = bench.until_settled(export) / 1000
        if path.stat().st_size < 1e7:
            raise RuntimeError("The report is too small to hold the data.")
        yield bench.in_frames("Longest stall while writing 100,000 rows", longest_stall(bench, export), 20)
        slowest = max(time_to_cancel(bench, export, share * ours) for share in (0.1, 0.4, 0.7, 0.9))
        yield bench.in_frames("Cancelling that", slowest, 100)
        # Last, since collecting the garbage that pandas leaves would count as a stall.
        peer = seconds(partial(frame.to_excel, Path(folder) / "peer.xlsx", index=False))
        yield times_as_fast("The report for 100,000 × 21, against DataFrame.to_excel", ours, peer, 1)
