"""A lesson of one model, with all that the student is given."""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from engine.arrays import IntArray
from engine.data.column import ColumnRole
from engine.data.table import Table
from engine.errors import DataError
from engine.formatting import format_row_count
from engine.messages import ItemList, Message, _, join_sentences, message
from engine.models.base import Model
from engine.models.mixins import model_lessons, tree_diagram, validation_rows
from engine.working.diagram import TreeDiagram
from engine.working.question import Lesson, Question

MAX_EXERCISE_ROWS = 200
_MOST_QUESTIONS, _MOST_BLANKS = 300, 3000
_TRIES_FOR_A_NEW_CASE = 50
_SURE = 0.95  # a case that is past this probability teaches little
_TOO_LONG = message("Use fewer rows or columns, or make variants, which are small tables of the same shape.")


@dataclass(frozen=True, eq=False)
class Exercise:
    model: Model
    lesson: Lesson
    case: Table

    @property
    def title(self) -> Message:
        return message("{label}: {value}", label=self.model.method.title, value=self.lesson.title)

    @property
    def instructions(self) -> Message:
        """With the settings that are not the method's usual ones."""
        task, settings = self.model.data.schema.task, self.model.settings
        usual = {
            (str(label), str(value)) for label, value in self.model.method.defaults.describe_active(task)
        }
        unusual = [
            message("{label}: {value}", label=label, value=value)
            for label, value in settings.describe_active(task)
            if (str(label), str(value)) not in usual
        ]
        said = message("Settings: {settings}.", settings=ItemList(unusual, len(unusual), message("; ")))
        return join_sentences(self.lesson.instructions, *[said] * bool(unusual))

    @property
    def case_sentence(self) -> Message | None:
        values = [
            name_equals_value(name, self.case.column(name).text(0) or message("(blank)"))
            for name in self.model.data.schema.input_names
        ]
        return (
            message("The case: {values}.", values=ItemList(values, len(values)))
            if self.lesson.has_case
            else None
        )

    @cached_property
    def rows(self) -> IntArray:
        """Those that the student needs, as places in the table."""
        is_pruning = self.lesson.initial_stage is not None
        return np.union1d(
            self.model.data.rows, validation_rows(self.model) if is_pruning else self.model.data.rows
        )

    @cached_property
    def identity(self) -> Hashable:
        """A value that is equal for exercises with the same questions, even if the model was trained anew."""
        model = self.model
        data = model.data.encode_rows(self.rows)
        case = model.data.schema.encode(self.case).tobytes() if self.lesson.has_case else None
        cells = hashlib.sha256(data.x.tobytes() + data.y.tobytes() + model.data.rows.tobytes()).digest()
        return model.method.name, model.settings, self.lesson.name, data.schema, data.seed, cells, case

    def data_rows(self) -> list[list[str]]:
        return format_data_rows(self.model, self.rows)

    def check_row_limit(self) -> None:
        if len(self.rows) > MAX_EXERCISE_ROWS:
            raise DataError(
                message(
                    "An exercise can have up to {most} rows, and this one would have {rows}.",
                    most=MAX_EXERCISE_ROWS,
                    rows=len(self.rows),
                ),
                _TOO_LONG,
            )

    def questions(self, on_paper: bool) -> list[Question]:
        self.check_row_limit()
        found, blanks = [], 0
        for question in self.lesson.questions(on_paper):
            found.append(question)
            if len(found) > _MOST_QUESTIONS or (blanks := blanks + len(question.blanks)) > _MOST_BLANKS:
                raise DataError(message("This working is too long to be done by hand."), _TOO_LONG)
        return found

    def tree_at(self, stage: int | None) -> TreeDiagram | None:
        """Only as much of it as the student knows. A tree to be pruned shows its counts."""
        diagram = None if stage is None else tree_diagram(self.model, stage)
        if diagram is None:
            return None
        if self.lesson.initial_stage is not None:
            return _CountedDiagram(**{item.name: getattr(diagram, item.name) for item in fields(diagram)})
        return _as_far_as_decided(diagram)


def build_exercises(model: Model, case: Table | None = None) -> list[Exercise]:
    """Without a case, it is the first row that has no answer, or else one that is made up."""
    case = case or (_own_case(model) if model.method.is_supervised else model.data.table.take([0]))
    if not (lessons := model_lessons(model, case)):
        raise DataError(
            message("The working of {method} cannot be set as an exercise here.", method=model.method.title),
            message("Choose a tree, naive Bayes, nearest neighbours or nearest mean, on rows that differ."),
        )
    return [Exercise(model, lesson, case) for lesson in lessons]


def name_equals_value(name: str, value: str | Message) -> Message:
    """No line ends inside it."""
    return Message("{name}\u00a0=\u00a0{value}", {"name": name, "value": value})


def format_data_rows(model: Model, rows: IntArray) -> list[list[str]]:
    """The headings, then these rows, with only the columns that the model uses."""
    table, schema = model.data.table, model.data.schema
    columns = [
        table.column(name) for name in (*schema.input_names, *[schema.target] * model.method.is_supervised)
    ]
    labels, judges = (
        table.columns_with_role(ColumnRole.LABEL),
        set(validation_rows(model).tolist()) & set(rows.tolist()),
    )
    lines = [
        [labels[0].name if labels else _("Row"), *(c.name for c in columns), *[_("Used for")] * bool(judges)]
    ]
    for row, label in zip(rows.tolist(), table.row_labels(rows.tolist()), strict=True):
        use = _("validation") if row in judges else _("training")
        lines.append([label, *(column.text(row) for column in columns), *[use] * bool(judges)])
    return lines


def _own_case(model: Model) -> Table:
    data = model.data
    inputs = [data.table.column(name) for name in data.schema.input_names]
    is_complete = ~np.any([column.is_missing for column in inputs], axis=0)
    if len(questions := np.flatnonzero(data.table.column(data.schema.target).is_missing & is_complete)):
        return data.table.take(questions[:1])
    random = np.random.default_rng(data.seed)
    drawn = tuple(column.take(random.choice(data.rows, _TRIES_FOR_A_NEW_CASE)) for column in inputs)
    cases = Table(drawn, np.arange(_TRIES_FOR_A_NEW_CASE))
    x = data.schema.encode(cases)
    is_new = [not (np.isnan(case).any() or (case == data.x.T).all(axis=1).any()) for case in x.T]
    is_in_doubt = model.predict_encoded(x).probabilities.max(axis=1) < _SURE if model.classes else is_new
    return cases.take([int(np.argmax(2 * np.array(is_new) + is_in_doubt))])


def _as_far_as_decided(diagram: TreeDiagram) -> TreeDiagram:
    """A node that is still open is drawn as a question, even if it will be a leaf."""
    reached = int(np.count_nonzero(diagram.parent < diagram.decided_count))
    is_open = np.arange(reached) >= diagram.decided_count
    return replace(
        diagram,
        parent=diagram.parent[:reached],
        node_ids=diagram.node_ids[:reached],
        is_leaf=diagram.is_leaf[:reached] & ~is_open,
        is_manual=diagram.is_manual[:reached] & ~is_open,
        split_text=lambda node: "?" if is_open[node] else diagram.split_text(node),
    )


class _CountedDiagram(TreeDiagram):
    def size_label(self, node: int) -> Message:
        if not self.classes:
            return super().size_label(node)
        counts = zip(self.classes, self.counts[node].tolist(), strict=True)
        listed = [message("{name}: {count}", name=name, count=format_row_count(n)) for name, n in counts if n]
        return Message("{counts}", {"counts": ItemList(listed, len(listed))})
