"""An exercise: one lesson about a model, with the data and instructions that the student is given."""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import takewhile

import numpy as np

from engine.arrays import IntArray
from engine.classroom.data_lines import DataLines
from engine.data.given_figures import GivenFigures
from engine.data.row_counts import find_case_row, kept_rows
from engine.data.table import Table
from engine.errors import DataError
from engine.formatting import format_row_count
from engine.messages import ItemList, Message, join_sentences, message
from engine.models.base import Model
from engine.models.given_figures import restrict_settings
from engine.models.mixins import model_lessons, tree_diagram
from engine.working.diagram import TreeDiagram
from engine.working.question import Lesson, Question

MAX_EXERCISE_ROWS = 200
_MAX_QUESTIONS = 300
_MAX_BLANKS = 3000
_CANDIDATE_CASE_COUNT = 50
_CONFIDENT_PROBABILITY = 0.95  # a case that is predicted with this probability or more teaches little
_TOO_LONG_CURE = message(
    "Use fewer rows or columns, or make variants, which are small tables of the same shape."
)


@dataclass(frozen=True, eq=False)
class Exercise:
    """One lesson about a fitted model. `case` is the one-row table to predict, if the lesson asks for it."""

    model: Model
    lesson: Lesson
    case: Table

    @property
    def title(self) -> Message:
        return message("{label}: {value}", label=self.model.method.title, value=self.lesson.title)

    @property
    def instructions(self) -> Message:
        """The lesson's instructions, followed by the settings that differ from the method's defaults."""
        task = self.model.data.schema.task
        initial = restrict_settings(self.model.method.defaults, self.model.data.table)
        defaults = {(str(label), str(value)) for label, value in initial.describe_active(task)}
        changed = [
            message("{label}: {value}", label=label, value=value)
            for label, value in self.model.settings.for_table(self.model.data.table).describe_active(task)
            if (str(label), str(value)) not in defaults
        ]
        sentences = [self.lesson.instructions]
        if changed:
            settings = ItemList(changed, len(changed), message("; "))
            sentences.append(message("Settings: {settings}.", settings=settings))
        return join_sentences(*sentences)

    @property
    def case_sentence(self) -> Message | None:
        """A sentence that lists the case's inputs, or None if the lesson has no case."""
        if not self.lesson.has_case:
            return None
        values = [
            name_equals_value(name, self.case.column(name).text(0) or message("(blank)"))
            for name in self.model.data.schema.input_names
        ]
        return message("The case: {values}.", values=ItemList(values, len(values)))

    @property
    def is_on_growing(self) -> bool:
        return self.lesson.name == "growing"

    @property
    def has_scope(self) -> bool:
        """Whether more than a root can be asked for. Given counts do not reach below it."""
        return self.is_on_growing and not self.given_figures

    @property
    def given_figures(self) -> GivenFigures | None:
        """The figures that the student gets in place of rows, if the exercise has no rows of its own."""
        return self.model.data.table.given_figures

    @property
    def has_too_many_rows(self) -> bool:
        return not self.given_figures and len(self.rows) > MAX_EXERCISE_ROWS

    @cached_property
    def lines(self) -> DataLines:
        """The lines of the student's table. Only a pruning lesson has the validation rows among them."""
        return DataLines.from_model(self.model, with_validation=self.lesson.initial_stage is not None)

    @property
    def rows(self) -> IntArray:
        """The index in the model's table of each line of the student's table."""
        return self.lines.rows

    @cached_property
    def identity(self) -> Hashable:
        """A value that is equal for exercises with the same questions, even if the model was trained anew."""
        model = self.model
        data = model.data.encode_rows(self.rows)
        case = model.data.schema.encode(self.case).tobytes() if self.lesson.has_case else None
        counts = np.concatenate([model.data.rows, self.lines.copies])
        cells = hashlib.sha256(data.x.tobytes() + data.y.tobytes() + counts.tobytes()).digest()
        return model.method.name, model.settings, self.lesson.name, data.schema, data.seed, cells, case

    def data_rows(self) -> list[list[str]]:
        """Return the student's table, or else the given figures, as text with the headings first."""
        return self.given_figures.texts() if self.given_figures else self.lines.texts()

    def check_row_limit(self) -> None:
        """Raise a DataError if the exercise has too many rows to be done by hand."""
        if self.has_too_many_rows:
            raise DataError(
                message(
                    "An exercise can have up to {most} rows, and this one would have {rows}.",
                    most=MAX_EXERCISE_ROWS,
                    rows=len(self.rows),
                ),
                _TOO_LONG_CURE,
            )

    def questions(self, on_paper: bool) -> list[Question]:
        """Return all the questions, or raise a DataError if they are too many to be done by hand."""
        self.check_row_limit()
        questions = []
        blank_count = 0
        for question in self.lesson.questions(on_paper):
            questions.append(question)
            blank_count += len(question.blanks)
            if len(questions) > _MAX_QUESTIONS or blank_count > _MAX_BLANKS:
                raise DataError(message("This working is too long to be done by hand."), _TOO_LONG_CURE)
        return questions

    def root_questions(self) -> list[Question]:
        """Return the questions on the root of a tree that is grown, as they are asked on paper."""
        self.check_row_limit()
        return list(takewhile(lambda question: not question.stage, self.lesson.questions(True)))

    def diagram(self, stage: int | None) -> TreeDiagram | None:
        """Return the lesson's tree at a stage, or the finished tree for None, if there is a tree."""
        return self.lesson.diagram(stage) if self.lesson.diagram else tree_diagram(self.model, stage)

    def tree_at(self, stage: int | None) -> TreeDiagram | None:
        """Return as much of the tree as the student knows at this stage, or None if there is no tree.

        A tree that is to be pruned is shown with its class counts.
        """
        diagram = None if stage is None else self.diagram(stage)
        if diagram is None:
            return None
        if self.lesson.initial_stage is not None:
            return _CountedDiagram(**{item.name: getattr(diagram, item.name) for item in fields(diagram)})
        return diagram


def build_exercises(model: Model, case: Table | None = None) -> list[Exercise]:
    """Return an exercise for each of the model's lessons, or raise a DataError if it has none.

    The case defaults to the first complete row whose target is missing, or else to one that is made up.
    """
    case = case or (
        _default_case(model) if model.method.is_supervised else model.data.table.take(model.data.rows[:1])
    )
    lessons = model_lessons(model, case)
    if not lessons:
        raise DataError(
            message("The working of {method} cannot be set as an exercise here.", method=model.method.title),
            message("Choose a tree, naive Bayes, nearest neighbours or nearest mean, on rows that differ."),
        )
    return [Exercise(model, lesson, case) for lesson in lessons]


def name_equals_value(name: str, value: str | Message) -> Message:
    """Return "name = value" with non-breaking spaces, so that no line ends inside it."""
    return Message("{name}\u00a0=\u00a0{value}", {"name": name, "value": value})


def _default_case(model: Model) -> Table:
    """Return the first complete row whose target is missing, or else a case of randomly drawn cells.

    A drawn case should above all differ from every training row, and then have an uncertain prediction.
    """
    data = model.data
    if data.table.given_figures and (typed_case := find_case_row(data.table)) is not None:
        return data.table.take([typed_case])
    inputs = [data.table.column(name) for name in data.schema.input_names]
    is_complete = ~np.any([column.is_missing for column in inputs], axis=0)
    rows = kept_rows(data.table)
    unlabelled = rows[(data.target.is_missing & is_complete)[rows]]
    if len(unlabelled):
        return data.table.take(unlabelled[:1])
    rng = np.random.default_rng(data.seed)
    drawn = tuple(column.take(rng.choice(data.rows, _CANDIDATE_CASE_COUNT)) for column in inputs)
    # With the same steps, the cells count as prepared already.
    cases = Table(drawn, np.arange(_CANDIDATE_CASE_COUNT), steps=data.table.steps)
    training_x = data.x[:, data.first_copies]
    x = data.schema.encode(cases)
    is_new = [not (np.isnan(case).any() or (case == training_x.T).all(axis=1).any()) for case in x.T]
    is_uncertain = (
        model.predict_encoded(x).probabilities.max(axis=1) < _CONFIDENT_PROBABILITY
        if model.classes
        else is_new
    )
    preference = 2 * np.array(is_new) + is_uncertain
    return cases.take([int(np.argmax(preference))])


class _CountedDiagram(TreeDiagram):
    """A diagram that labels each node with its class counts, in place of its size."""

    def size_label(self, node: int) -> Message:
        if not self.classes:
            return super().size_label(node)
        counts = zip(self.classes, self.counts[node].tolist(), strict=True)
        listed = [message("{name}: {count}", name=name, count=format_row_count(n)) for name, n in counts if n]
        return Message("{counts}", {"counts": ItemList(listed, len(listed))})
