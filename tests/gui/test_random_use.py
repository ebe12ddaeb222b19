"""Thousands of random actions. pytest-qt fails the test on any exception in a slot, and on any Qt warning."""

import gc
import sys

import pytest
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication, QTabBar, QWidget

from engine.data.table import Table
from engine.models.base import Model
from tests.support.monkey import FILES, Monkey

ACTIONS, ROUNDS = 2000, 20


def check_nothing_is_stale(user):
    session = user.window.session
    for spec in session.document.project.specs:
        if session.results.result_for(spec.id).error:  # it may have been cancelled
            session.results.train_anyway(spec.id)
    user.wait()
    project, model, scene = session.document.project, session.selection.model, user.plot.scene
    assert not session.selection.result.is_stale
    assert user.data.model().table is project.table
    assert list(user.scores())[:-1] == list(map(project.model_name, project.specs))
    if model:
        afresh = project.fit(project.find_spec(session.selection.spec_id))
        assert model.to_json() == afresh.to_json()
    if model and model.tree:
        assert user.tree.drawing.diagram.counts[0].tolist() == afresh.tree.diagram().counts[0].tolist()
    if scene and user.plot.canvas.isVisible():
        assert (scene.table, scene.request.draft) == (project.table, None)
        on_show = session.selection.displayed_model if session.selection.shows_member_working else model
        assert scene.is_refitted or scene.selected_pane.model is on_show
        view_range = None if scene.has_text_axis else user.plot.view_transform().view_range
        assert all(
            (pane.regions and pane.regions.view_range) == view_range for pane in scene.panes if pane.model
        )


def visit_every_page(user):
    """A hidden panel keeps the widgets that it last built, until it is shown again."""
    for dock in user.window.workspace.docks:
        user.show_tab(dock.windowTitle())
        for bar in filter(QWidget.isVisible, dock.findChildren(QTabBar)):
            for place in reversed(range(bar.count())):
                user.click_at(bar, bar.tabRect(place).center())


def holdings(user):
    """What the window keeps once it is back in the same state, on the same small table."""
    document, jobs = user.window.session.document, user.window.session.jobs
    document.mark_saved(document.project, None)
    user.choose("Reset layout")
    for path in FILES:  # each has its action among the recent files
        user.drop(path)
    user.choose("Play tennis?")
    visit_every_page(user)
    user.show_tab("Plot")
    # Listing all objects would get hold of a tuple that a job is still building, which Python cannot bear.
    while jobs.running_handles:
        user.wait(until=lambda: not jobs.running_handles)
    for _ in range(2):  # a view lets go of a selection model only after its item model is collected
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
    heavy = sum(isinstance(each, Table | Model) for each in gc.get_objects())
    return len(user.window.findChildren(QObject)), heavy, sys.getallocatedblocks()


@pytest.mark.slow
def test_random_use_breaks_nothing_and_leaks_nothing(flowers):
    monkey, held = Monkey(flowers, seed=0), []
    monkey.open_file()
    for round in range(1, ROUNDS + 1):
        for _ in range(ACTIONS // ROUNDS):
            monkey.act()
        check_nothing_is_stale(flowers)
        if round % (ROUNDS // 2) == 0:
            held.append(holdings(flowers))
    (widgets, heavy, blocks), (more_widgets, more_heavy, more_blocks) = held
    assert more_widgets <= widgets + 30
    assert more_heavy <= heavy + 6
    assert more_blocks < 1.02 * blocks


@pytest.mark.slow
def test_the_window_can_be_closed_at_any_moment_of_a_job(start):
    for seed in range(5):
        user = start()
        user.click("Iris flowers")
        user.show_tab("Plot")
        monkey = Monkey(user, seed)
        for _ in range(10):
            monkey.act()
        monkey.edit()
        monkey.add_model()
        assert user.window.session.jobs.handles
        user.window.close_now()
        QApplication.processEvents()
        assert (user.window.isVisible(), user.window.session.jobs.handles) == (False, [])
