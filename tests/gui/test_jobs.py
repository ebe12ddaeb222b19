import threading

import pytest

from gui.state.jobs import CancelledError, JobRunner


@pytest.fixture
def jobs(application):
    made = JobRunner()
    yield made
    made.close()


def test_work_runs_on_another_thread_and_its_result_arrives_on_this_one(jobs, qtbot):
    threads = []
    jobs.start("a", lambda _: threading.get_ident(), lambda ran: threads.extend([ran, threading.get_ident()]))
    qtbot.waitUntil(lambda: bool(threads))
    assert threads[0] != threads[1] == threading.get_ident()


def test_the_newest_job_of_a_purpose_wins_and_others_are_left_alone(jobs, qtbot):
    results = []
    for purpose, result in [("fit", "old"), ("export", "report"), ("fit", "new")]:
        jobs.start(purpose, lambda _, result=result: result, results.append)
    qtbot.waitUntil(lambda: not jobs.handles)
    assert sorted(results) == ["new", "report"]


def test_cancelling_stops_the_work_and_tells_whoever_waits(jobs):
    problems, has_begun, has_ended = [], threading.Event(), threading.Event()

    def endless(progress):
        has_begun.set()
        try:
            while True:
                progress(0)
        finally:
            has_ended.set()

    jobs.start("fit", endless, print, problems.append)
    assert has_begun.wait(30)
    jobs.cancel(jobs.handles[0])
    assert has_ended.wait(30)
    assert [type(problem) for problem in problems] == [CancelledError]
