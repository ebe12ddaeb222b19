"""What a benchmark reports, and how times are taken."""

import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Result:
    case: str
    ours: float
    peer: float
    target: str
    met: bool
    unit: str = "s"


def times_as_fast(case: str, ours: float, peer: float, factor: float) -> Result:
    return Result(case, ours, peer, f"at least {factor:g} times as fast", peer >= factor * ours)


def public_datasets(pattern: str) -> list[Path]:
    """Find the public data sets whose file names match, and say so if there are none."""
    folder = os.environ.get("CHALKTREE_PUBLIC_DATA")
    paths = sorted(Path(folder, "datasets").glob(pattern)) if folder else []
    if not paths:
        print(
            f"Left out: CHALKTREE_PUBLIC_DATA has no datasets/{pattern}. See tests/data/README.md.",
            file=sys.stderr,
        )
    return paths


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_in_turns(*works: Callable[[], object], rounds: int) -> list[float]:
    """The least time of each. They take turns, so that a busy spell of the machine hits all alike."""
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def in_a_new_process(work: Callable[..., T], *arguments: object) -> T:
    """So that its peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(work, *arguments).result()


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
