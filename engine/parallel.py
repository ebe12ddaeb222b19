"""Running work on all cores. Threads are enough, because numpy releases the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from functools import partial
from threading import Event, local
from typing import TypeVar

from engine.progress import Progress, sub_progress

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")
_MAX_THREADS = 8
_REPORT_INTERVAL = 0.05  # seconds between reports


_pool_thread = local()  # its `worker_count` is the share of the cores that a thread of a pool may use


def worker_count() -> int:
    """Return how many threads the calling thread should run at most."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return getattr(_pool_thread, "worker_count", min(usable or 1, _MAX_THREADS))


def parallel_map(
    work: Callable[[ItemT, Progress], ResultT],
    items: Sequence[ItemT],
    progress: Progress,
    max_threads: int = _MAX_THREADS,
) -> list[ResultT]:
    """Return `work(item, item_progress)` for each item, in order, computed on a pool of threads.

    `progress` is called only from the calling thread. If it or a worker raises, the other workers stop at
    their next report.
    """
    progress(0)
    thread_count = min(worker_count(), len(items), max_threads)
    if thread_count < 2:
        return [
            work(item, sub_progress(progress, index / len(items), (index + 1) / len(items)))
            for index, item in enumerate(items)
        ]
    fractions = [0.0] * len(items)
    should_stop = Event()

    def report(index: int, fraction: float) -> None:
        if should_stop.is_set():
            raise CancelledError
        fractions[index] = fraction

    share_cores = partial(setattr, _pool_thread, "worker_count", worker_count() // thread_count)
    with ThreadPoolExecutor(thread_count, initializer=share_cores) as pool:
        futures = [pool.submit(work, item, partial(report, index)) for index, item in enumerate(items)]
        try:
            while (state := wait(futures, _REPORT_INTERVAL, FIRST_EXCEPTION)).not_done:
                for future in state.done:
                    future.result()  # raises a worker's exception at once
                items_done = sum(
                    1 if future.done() else fraction
                    for future, fraction in zip(futures, fractions, strict=True)
                )
                progress(items_done / len(items))
            return [future.result() for future in futures]
        finally:
            should_stop.set()
            pool.shutdown(cancel_futures=True)
