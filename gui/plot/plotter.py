"""The plot's state: it turns the session and the user's options into scenes. It has no widget."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine.errors import DataError
from engine.features.schema import Value
from engine.messages import _
from engine.progress import Progress
from engine.project.project import Project
from engine.table.column import Role
from gui.frame import Frame, Spans
from gui.look import theme
from gui.plot.scene import Draft, Options, Request, Scene, first_axes
from gui.plot.staging import Memory, scene_for, with_regions
from gui.relay import Relay
from gui.session import Session

Framing = Callable[[Scene, Spans], tuple[Frame, float]]  # with the screen's pixels to each of its own
_SLOW_REGIONS = 0.06  # seconds; after those, a coarse picture comes first
_COARSE = 1 / 6


class Plotter(QObject):
    """While the plot is hidden it works nothing out, and catches up when shown."""

    changed = Signal()  # the scene
    moved = Signal()  # the view

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session, self._selection = session, session.selection
        self.options = Options()
        self.scene: Scene | None = None
        self._framing: Framing | None = None  # None while hidden
        self._view: Spans | None = None  # None while it follows the points
        self._are_axes_chosen = self._is_slow = self._wants_coarse = False
        self._draft: Draft | None = None
        self._tuned: dict[int, Any] = {}
        self._memory = Memory()
        self._relay = Relay(session.jobs, "plot", self._start)
        session.document.opened.connect(self._start_afresh)
        selection = session.selection
        for signal in (
            session.recoloured,
            selection.outcome_changed,
            selection.step_changed,
            selection.rows_changed,
        ):
            signal.connect(self.refresh)

    def spans_for(self, scene: Scene) -> Spans:
        return self._view or (scene.axes[0].full_span, scene.axes[1].full_span)

    def watch(self, framing: Framing | None) -> None:
        self._framing = framing
        self.refresh()

    def refresh(self) -> None:
        self._wants_coarse = self._is_slow
        self._relay.ask()

    def look_at(self, spans: Spans | None) -> None:
        """None brings all points into view."""
        axes = self.scene.axes if self.scene else ()
        if spans is None or all(axis.allows(span) for axis, span in zip(axes, spans, strict=False)):
            self._view = spans
            self.refresh()
            self.moved.emit()

    def choose(self, **options: Any) -> None:
        was_refitted, self.options = self.options.is_refitted, replace(self.options, **options)
        if self.options.is_refitted and self._selection.query is not None:
            self._selection.explain(None)  # its working is that of another model
        self._wants_coarse = self._is_slow
        (self._relay.restart if was_refitted else self._relay.ask)()

    def show_columns(self, across: str, up: str) -> None:
        self._are_axes_chosen, self._view = True, None
        self.choose(names=(across, up))

    def hold(self, name: str, value: Value) -> None:
        if (query := self._selection.query) is not None:
            self._selection.explain({**query, name: value})
        self.choose(held={**self.options.held, name: value})

    def rehearse(self, draft: Draft) -> None:
        """Show an edit that is still being made. What the models found by trial is held meanwhile."""
        if self._draft is None and (scene := self.scene):
            self._are_axes_chosen, self._view = True, self.spans_for(scene)
            self._tuned = {p.recipe_id: p.model.tuned() for p in scene.panes if p.model and p.recipe_id}
        self._draft = partial(_as_tuned, draft, self._tuned)
        self.refresh()

    def perform(self, description: str, draft: Draft) -> None:
        """Make the edit, as one step that can be undone."""
        self._draft, document = None, self.session.document
        if self._selection.stage is not None:
            self._selection.stop_following()  # or the edit might seem to change nothing
        try:
            edited = draft(document.project)
            document.edit(description, replace(document.with_table(edited.table), recipes=edited.recipes))
        except DataError as problem:
            self.session.refused.emit(problem)
        self._relay.restart()

    def abandon(self) -> None:
        if self._draft is not None:
            self._draft = None
            self._relay.restart()

    def _start_afresh(self) -> None:
        self.options = Options(
            is_shaded=self.options.is_shaded, marks_wrong_rows=self.options.marks_wrong_rows
        )
        self._view, self._draft, self._are_axes_chosen, self._is_slow = None, None, False, False
        self._clear()
        self._relay.restart()

    def _clear(self) -> None:
        self.scene, self._memory = None, Memory()
        self.changed.emit()

    def settled(self) -> Options:
        """As they would be if the plot were on show."""
        self._settle_axes()
        return self.options

    def _settle_axes(self) -> None:
        """They follow the first model until the user has a say."""
        table, model, names = self.session.document.table, self._selection.model, self.options.names
        if self.scene and not set(names) <= set(table.names):  # perhaps one was only renamed
            now = {(column.id, column.cells): column.name for column in table.columns}
            was = {axis.name: (axis.column.id, axis.column.cells) for axis in self.scene.axes}
            names = tuple(now.get(was[name], name) if name in was else name for name in names)
            self.options = replace(self.options, names=names)
        inputs = [column.name for column in table.with_role_of(Role.INPUT)]
        if self._are_axes_chosen and len(set(names)) == 2 and set(names) <= set(table.names):
            return
        is_new = self.scene is None or self.scene.chosen_pane.model is None or not set(names) <= set(inputs)
        if is_new or len(set(names)) < 2:
            names = first_axes(table, model)
        if names != self.options.names:
            self.options, self._view, self._are_axes_chosen = replace(self.options, names=names), None, False

    def _start(self) -> None:
        if not self.session.document.is_open or self._framing is None:
            if self.scene is not None:
                self._clear()
            return
        self._settle_axes()
        if len(self.options.names) < 2:
            self._clear()
            return
        request, before, memory = self._request(), self.scene, Memory(self._memory)
        framing, view, colours = self._framing, self._view, theme()
        fineness = _COARSE if self._wants_coarse else 1

        def work(progress: Progress) -> tuple[Scene, Memory, float]:
            scene = scene_for(request, before, memory, progress)
            progress(1)
            frame, density = framing(scene, view or (scene.axes[0].full_span, scene.axes[1].full_span))
            started = time.perf_counter()
            scene = with_regions(scene, frame, density * fineness, colours, memory)
            memory.let_go()
            return scene, memory, time.perf_counter() - started

        title = _("Refitting on the two axes…") if request.is_refitted and not request.draft else ""
        self.session.jobs.start("plot", work, partial(self._arrive, fineness), self._fail, title)

    def _request(self) -> Request:
        project, selection = self.session.document.project, self._selection
        shown = (
            r.id for r in project.recipes if self.options.shows_all_models or r.id == selection.recipe_id
        )
        outcomes = {id: self.session.results.of(id) for id in shown}
        if selection.is_inside and selection.recipe_id and selection.outcome.model is selection.model:
            outcomes[selection.recipe_id] = replace(selection.outcome, model=selection.tree)
        return Request(
            project,
            self.options,
            outcomes,
            selection.recipe_id,
            selection.rows,
            selection.followed_step,
            selection.stage,
            selection.query,
            self._draft,
            selection.explained_row,
        )

    def _arrive(self, fineness: float, result: tuple[Scene, Memory, float]) -> None:
        before, (self.scene, self._memory, seconds) = self.scene, result
        if before and [axis.column.kind for axis in before.axes] != [
            axis.column.kind for axis in self.scene.axes
        ]:
            self.look_at(None)
        if fineness == 1 and seconds > 1e-3:  # less means that they were remembered
            self._is_slow = seconds > _SLOW_REGIONS
        elif fineness < 1 and not self._relay.is_wanted_again:
            self._wants_coarse = False
            self._relay.ask()
        self.changed.emit()

    def _fail(self, problem: DataError) -> None:
        if self.options.is_refitted and self._draft is None:
            self.choose(is_refitted=False)


def _as_tuned(draft: Draft, tuned: dict[int, Any], project: Project) -> Project:
    edited = draft(project)
    for recipe in edited.recipes:
        if edited.table is not project.table or recipe not in project.recipes:
            edited = edited.with_settings(recipe.id, recipe.settings.changed(tuned.get(recipe.id, {})))
    return edited
