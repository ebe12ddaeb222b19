"""What the user is looking at, shared by all panels: a model, a step of its working, and some rows."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.arrays import IntArray
from engine.data.column import ColumnKind
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scores.catalogue import applicable_scores
from engine.evaluation.tables import find_class_index
from engine.messages import message
from engine.models.base import Model
from engine.models.mixins import tree_diagram
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.schema import InputValue
from engine.working.step import Step
from engine.working.working import Working
from gui.state.document import Document
from gui.state.jobs import JobRunner
from gui.state.results import ResultStore, TrainingResult

CaseValues = dict[str, InputValue]  # a case that is in no row


@dataclass(frozen=True)
class ScoreReference:
    key: str
    positive_class: str | None = None  # the class that it is for
    is_baseline: bool = False

    def build_step(self, evaluation: Evaluation | None) -> Step:
        score = (
            next((each for each in applicable_scores(evaluation) if each.key == self.key), None)
            if evaluation
            else None
        )
        if evaluation is None or score is None:
            return Step(message("There is no score yet."), ())
        who = evaluation.metric.baseline_title if self.is_baseline else None
        sums = score.explain(
            evaluation.baseline_evaluation() if who else evaluation,
            find_class_index(evaluation, self.positive_class),
        )
        title = message("{label}: {value}", label=who, value=score.title) if who else score.title
        return Step(title, sums.blocks, location=evaluation.title)


ExplanationSubject = int | CaseValues | ScoreReference | None


class FollowMode(Enum):
    """How closely the other panels follow the step on show."""

    OFF = auto()
    NODE = auto()  # they mark its node and rows in the finished model
    GROWTH = auto()  # they show the model as it stood at that step


class Selection(QObject):
    result_changed = Signal()
    model_changed = Signal()
    displayed_model_changed = Signal()  # the model, or the member of it that is on show
    step_changed = Signal()
    rows_changed = Signal()

    def __init__(self, document: Document, results: ResultStore, jobs: JobRunner) -> None:
        super().__init__(document)
        self._document, self._results, self._jobs = document, results, jobs
        self.spec_id: int | None = None
        self.model: Model | None = None
        self.member_index = 0
        self.displayed_model: Model | None = None  # the model itself, or else that member of it
        self.shows_member_working = False  # the working is the member's
        self.working: Working | None = None
        self.explained: ExplanationSubject = None  # the working is of this, not of training
        self.step_index = 0
        self.step: Step | None = None  # arrives a moment after the model or the position changes
        self.follow_mode = FollowMode.OFF
        self.rows: IntArray = np.empty(0, np.intp)
        self._awaited_node: int | None = None
        self._scored: Evaluation | None = None  # what the working of a score was opened on
        self._data: Dataset | None = None  # of the last model
        document.opened.connect(self._start_afresh)
        results.changed.connect(self._catch_up)

    @property
    def result(self) -> TrainingResult:
        return self._results.result_for(self.spec_id)

    @property
    def followed_step(self) -> Step | None:
        step = self.step
        has_a_picture = step and (step.has_rows or step.overlays or step.graph)
        return step if has_a_picture and self.follow_mode is not FollowMode.OFF else None

    @property
    def stage(self) -> int | None:
        return self.step.stage if self.step and self.follow_mode is FollowMode.GROWTH else None

    @property
    def single_row(self) -> int | None:
        """The selected row, if there is just one and the model knows it."""
        is_known = len(self.rows) == 1 and self.model and self.rows[0] < len(self.model.data.table)
        return int(self.rows[0]) if is_known else None

    def select_model(self, recipe_id: int | None) -> None:
        if recipe_id != self.spec_id:
            self._begin_with(recipe_id)
            self.follow_mode = FollowMode.OFF if self.explained is None else FollowMode.NODE
            self._catch_up()

    @property
    def explained_case(self) -> CaseValues | None:
        return self.explained if isinstance(self.explained, dict) else None

    @property
    def explained_row(self) -> int | None:
        return self.explained if isinstance(self.explained, int) else None

    def explain(self, case: ExplanationSubject) -> None:
        """Show the working of a prediction, of a score or, for None, of the training."""
        self.explained, self.step_index = case, 0
        self.shows_member_working &= not isinstance(case, ScoreReference)
        self.follow_mode = FollowMode.OFF if case is None else FollowMode.NODE
        self._open_working()

    def select_member(self, place: int) -> None:
        if self.model and self.model.ensemble and place != self.member_index:
            self.member_index = place
            self._find_the_tree()
            if self.shows_member_working:
                self.show_member_working(True)
            self.displayed_model_changed.emit()

    def show_member_working(self, is_inside: bool) -> None:
        """Show the working of the member, or of the whole model again."""
        self.shows_member_working = is_inside
        self.explain(None if isinstance(self.explained, ScoreReference) else self.explained)

    def go_to_step(self, position: int, follow: FollowMode = FollowMode.GROWTH) -> None:
        if (working := self.working) is not None:
            self.step_index = position = max(0, min(position, len(working) - 1))
            self.follow_mode = follow
            self._jobs.start("step", lambda progress: working.step(position), self._arrive)

    def go_to_node(self, node: int) -> None:
        if self.displayed_model is not self.model and not self.shows_member_working:
            self.show_member_working(True)
        if self.working is not None:
            self.go_to_step(self.working.first_step_for_node(node), FollowMode.NODE)

    def go_to_node_after_training(self, node: int) -> None:
        """Go to this node of the next model, whose steps may be numbered differently."""
        self._awaited_node = node

    def stop_following(self) -> None:
        self.follow_mode = FollowMode.OFF
        self.step_changed.emit()

    def select_rows(self, rows: IntArray) -> None:
        if not np.array_equal(rows, self.rows):
            self.rows = rows
            self.rows_changed.emit()

    def _start_afresh(self) -> None:
        self._begin_with(self._document.saved_spec_id)
        self.rows, self.explained, self._data = np.empty(0, np.intp), None, None

    def _begin_with(self, recipe_id: int | None) -> None:
        self.spec_id, self.step_index, self.follow_mode = recipe_id, 0, FollowMode.OFF
        self._awaited_node, self.member_index, self.shows_member_working = None, 0, False

    def _catch_up(self) -> None:
        project = self._document.project
        if project.find_spec(self.spec_id) is None:
            self._begin_with(project.specs[0].id if project.specs else None)
        if (model := self.result.model) is not self.model:
            node, self._awaited_node, self.model = self._awaited_node, None, model
            if model is not None:
                if self._data and self._data.schema.target != model.data.schema.target:
                    self.step_index, self.follow_mode = 0, FollowMode.OFF
                self.explained = self._carried_to(model) if node is None else None
                self._data = model.data
            self._find_the_tree()
            self._open_working()
            if (
                node is not None
                and model
                and (tree := tree_diagram(model, with_cuts=True))
                and node in tree.node_ids
            ):
                self.go_to_node(node)
            self.model_changed.emit()
            self.displayed_model_changed.emit()
        elif isinstance(self.explained, ScoreReference) and self.result.evaluation is not self._scored:
            self._open_working()
        self.result_changed.emit()

    def _find_the_tree(self) -> None:
        self.displayed_model = model = self.model
        if model and model.ensemble:
            self.member_index = min(self.member_index, model.ensemble.n_estimators - 1)
            self.displayed_model = model.ensemble.estimator(self.member_index)

    def _carried_to(self, model: Model) -> ExplanationSubject:
        """What is explained stays so through edits, for as long as it exists."""
        if self.explained is None or isinstance(self.explained, ScoreReference) or self._data is None:
            return self.explained
        if isinstance(self.explained, dict):
            return self.explained if _inputs_of(self._data) == _inputs_of(model.data) else None
        places = np.flatnonzero(model.data.table.row_ids == self._data.table.row_ids[self.explained])
        return int(places[0]) if len(places) else None

    def _open_working(self) -> None:
        self._jobs.discard("step")
        self.step, self._scored = None, self.result.evaluation
        if isinstance(question := self.explained, ScoreReference):
            evaluation = self._scored
            self.working = Working(1, lambda _place: question.build_step(evaluation)) if self.model else None
        else:
            model = self.displayed_model if self.shows_member_working else self.model
            self.working = model.explain(question) if model else None
        if self.explained_case is not None and self.working:
            self.step_index = len(self.working) - 1  # its answer
        self.go_to_step(
            self.step_index, self.follow_mode
        )  # after an edit, the same step shows what that did to it

    def _arrive(self, step: Step) -> None:
        self.step = step
        self.step_changed.emit()


def _inputs_of(data: Dataset) -> list[tuple[str, ColumnKind]]:
    return [(feature.name, feature.kind) for feature in data.schema.inputs]
