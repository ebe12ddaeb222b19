"""Work on all the processor's cores. Threads will do, as numpy lets go of the interpreter's lock."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from functools import partial
from threading import Event
from typing import TypeVar

from engine.progress import Progress, sub_progress

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")
_MOST_THREADS = 8
_PAUSE = 0.05  # seconds between reports


def worker_count() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_THREADS)


def parallel_map(
    work: Callable[[ItemT, Progress], ResultT], items: Sequence[ItemT], progress: Progress
) -> list[ResultT]:
    """`progress` hears only from the calling thread."""
    progress(0)
    if (threads := min(worker_count(), len(items))) < 2:
        return [
            work(item, sub_progress(progress, at / len(items), (at + 1) / len(items)))
            for at, item in enumerate(items)
        ]
    done, is_over = [0.0] * len(items), Event()

    def report(place: int, fraction: float) -> None:
        if is_over.is_set():
            raise CancelledError
        done[place] = fraction

    with ThreadPoolExecutor(threads) as pool:
        futures = [pool.submit(work, item, partial(report, place)) for place, item in enumerate(items)]
        try:
            while (state := wait(futures, _PAUSE, FIRST_EXCEPTION)).not_done:
                for future in state.done:
                    future.result()
                progress(
                    sum(1 if f.done() else share for f, share in zip(futures, done, strict=True)) / len(items)
                )
            return [future.result() for future in futures]
        finally:
            is_over.set()
            pool.shutdown(cancel_futures=True)
