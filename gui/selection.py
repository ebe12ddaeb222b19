"""What the user is looking at, shared by all panels: a model, a step of its working, and some rows."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.arrays import Ints
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scores.catalogue import scores_for
from engine.evaluation.tables import label_of
from engine.features.dataset import Dataset
from engine.features.schema import Value
from engine.messages import message
from engine.methods.mixins import tree_diagram
from engine.methods.model import Model
from engine.table.column import Kind
from engine.working.step import Step
from engine.working.working import Working
from gui.document import Document
from gui.jobs import Jobs
from gui.results import Outcome, Results

Query = dict[str, Value]  # a case that is in no row


@dataclass(frozen=True)
class ScoreQuestion:
    key: str
    positive: str | None = None  # the class that it is for
    is_of_the_guess: bool = False

    def step(self, evaluation: Evaluation | None) -> Step:
        score = (
            next((each for each in scores_for(evaluation) if each.key == self.key), None)
            if evaluation
            else None
        )
        if evaluation is None or score is None:
            return Step(message("There is no score yet."), ())
        who = evaluation.metric.baseline_title if self.is_of_the_guess else None
        sums = score.work(
            evaluation.of_the_guess() if who else evaluation, label_of(evaluation, self.positive)
        )
        title = message("{label}: {value}", label=who, value=score.title) if who else score.title
        return Step(title, sums.blocks, place=evaluation.title)


Explained = int | Query | ScoreQuestion | None


class Follow(Enum):
    """How closely the other panels follow the step on show."""

    NOT_AT_ALL = auto()
    NODE = auto()  # they mark its node and rows in the finished model
    GROWTH = auto()  # they show the model as it stood at that step


class Selection(QObject):
    outcome_changed = Signal()
    model_changed = Signal()
    tree_changed = Signal()  # the model, or the member of it that is on show
    step_changed = Signal()
    rows_changed = Signal()

    def __init__(self, document: Document, results: Results, jobs: Jobs) -> None:
        super().__init__(document)
        self._document, self._results, self._jobs = document, results, jobs
        self.recipe_id: int | None = None
        self.model: Model | None = None
        self.member = 0
        self.tree: Model | None = None  # the model itself, or else that member of it
        self.is_inside = False  # the working is the member's
        self.working: Working | None = None
        self.explained: Explained = None  # the working is of this, not of training
        self.position = 0
        self.step: Step | None = None  # arrives a moment after the model or the position changes
        self.follow = Follow.NOT_AT_ALL
        self.rows: Ints = np.empty(0, np.intp)
        self._awaited_node: int | None = None
        self._scored: Evaluation | None = None  # what the working of a score was opened on
        self._data: Dataset | None = None  # of the last model
        document.opened.connect(self._start_afresh)
        results.changed.connect(self._catch_up)

    @property
    def outcome(self) -> Outcome:
        return self._results.of(self.recipe_id)

    @property
    def followed_step(self) -> Step | None:
        step = self.step
        has_a_picture = step and (step.has_rows or step.marks or step.graph)
        return step if has_a_picture and self.follow is not Follow.NOT_AT_ALL else None

    @property
    def stage(self) -> int | None:
        return self.step.stage if self.step and self.follow is Follow.GROWTH else None

    @property
    def only_row(self) -> int | None:
        """The selected row, if there is just one and the model knows it."""
        is_known = len(self.rows) == 1 and self.model and self.rows[0] < len(self.model.data.table)
        return int(self.rows[0]) if is_known else None

    def choose_model(self, recipe_id: int | None) -> None:
        if recipe_id != self.recipe_id:
            self._begin_with(recipe_id)
            self.follow = Follow.NOT_AT_ALL if self.explained is None else Follow.NODE
            self._catch_up()

    @property
    def query(self) -> Query | None:
        return self.explained if isinstance(self.explained, dict) else None

    @property
    def explained_row(self) -> int | None:
        return self.explained if isinstance(self.explained, int) else None

    def explain(self, case: Explained) -> None:
        """Show the working of a prediction, of a score or, for None, of the training."""
        self.explained, self.position = case, 0
        self.is_inside &= not isinstance(case, ScoreQuestion)
        self.follow = Follow.NOT_AT_ALL if case is None else Follow.NODE
        self._open_working()

    def choose_member(self, place: int) -> None:
        if self.model and self.model.ensemble and place != self.member:
            self.member = place
            self._find_the_tree()
            if self.is_inside:
                self.look_inside(True)
            self.tree_changed.emit()

    def look_inside(self, is_inside: bool) -> None:
        """Show the working of the member, or of the whole model again."""
        self.is_inside = is_inside
        self.explain(None if isinstance(self.explained, ScoreQuestion) else self.explained)

    def go_to(self, position: int, follow: Follow = Follow.GROWTH) -> None:
        if (working := self.working) is not None:
            self.position = position = max(0, min(position, len(working) - 1))
            self.follow = follow
            self._jobs.start("step", lambda progress: working.step(position), self._arrive)

    def go_to_node(self, node: int) -> None:
        if self.tree is not self.model and not self.is_inside:
            self.look_inside(True)
        if self.working is not None:
            self.go_to(self.working.first_step_of(node), Follow.NODE)

    def await_node(self, node: int) -> None:
        """Go to this node of the next model, whose steps may be numbered differently."""
        self._awaited_node = node

    def stop_following(self) -> None:
        self.follow = Follow.NOT_AT_ALL
        self.step_changed.emit()

    def choose_rows(self, rows: Ints) -> None:
        if not np.array_equal(rows, self.rows):
            self.rows = rows
            self.rows_changed.emit()

    def _start_afresh(self) -> None:
        self._begin_with(self._document.saved_choice)
        self.rows, self.explained, self._data = np.empty(0, np.intp), None, None

    def _begin_with(self, recipe_id: int | None) -> None:
        self.recipe_id, self.position, self.follow = recipe_id, 0, Follow.NOT_AT_ALL
        self._awaited_node, self.member, self.is_inside = None, 0, False

    def _catch_up(self) -> None:
        project = self._document.project
        if project.recipe(self.recipe_id) is None:
            self._begin_with(project.recipes[0].id if project.recipes else None)
        if (model := self.outcome.model) is not self.model:
            node, self._awaited_node, self.model = self._awaited_node, None, model
            if model is not None:
                if self._data and self._data.schema.target != model.data.schema.target:
                    self.position, self.follow = 0, Follow.NOT_AT_ALL
                self.explained = self._carried_to(model) if node is None else None
                self._data = model.data
            self._find_the_tree()
            self._open_working()
            if (
                node is not None
                and model
                and (tree := tree_diagram(model, with_cuts=True))
                and node in tree.number
            ):
                self.go_to_node(node)
            self.model_changed.emit()
            self.tree_changed.emit()
        elif isinstance(self.explained, ScoreQuestion) and self.outcome.evaluation is not self._scored:
            self._open_working()
        self.outcome_changed.emit()

    def _find_the_tree(self) -> None:
        self.tree = model = self.model
        if model and model.ensemble:
            self.member = min(self.member, model.ensemble.n_estimators - 1)
            self.tree = model.ensemble.estimator(self.member)

    def _carried_to(self, model: Model) -> Explained:
        """What is explained stays so through edits, for as long as it exists."""
        if self.explained is None or isinstance(self.explained, ScoreQuestion) or self._data is None:
            return self.explained
        if isinstance(self.explained, dict):
            return self.explained if _inputs_of(self._data) == _inputs_of(model.data) else None
        places = np.flatnonzero(model.data.table.row_ids == self._data.table.row_ids[self.explained])
        return int(places[0]) if len(places) else None

    def _open_working(self) -> None:
        self._jobs.drop("step")
        self.step, self._scored = None, self.outcome.evaluation
        if isinstance(question := self.explained, ScoreQuestion):
            evaluation = self._scored
            self.working = Working(1, lambda _place: question.step(evaluation)) if self.model else None
        else:
            model = self.tree if self.is_inside else self.model
            self.working = model.explain(question) if model else None
        if self.query is not None and self.working:
            self.position = len(self.working) - 1  # its answer
        self.go_to(self.position, self.follow)  # after an edit, the same step shows what that did to it

    def _arrive(self, step: Step) -> None:
        self.step = step
        self.step_changed.emit()


def _inputs_of(data: Dataset) -> list[tuple[str, Kind]]:
    return [(feature.name, feature.kind) for feature in data.schema.inputs]
