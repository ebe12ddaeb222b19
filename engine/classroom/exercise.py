"""A lesson of one model, with all that the student is given."""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from engine.arrays import Ints
from engine.digits import amount
from engine.errors import DataError
from engine.messages import Listing, Message, _, message, sentences
from engine.methods.mixins import model_lessons, tree_diagram, validation_rows
from engine.methods.model import Model
from engine.table.column import Role
from engine.table.table import Table
from engine.working.diagram import Diagram
from engine.working.question import Lesson, Question

MOST_ROWS = 200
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
    def task(self) -> Message:
        """With the settings that are not the method's usual ones."""
        task, settings = self.model.data.schema.task, self.model.settings
        usual = {(str(label), str(value)) for label, value in self.model.method.defaults.in_force(task)}
        unusual = [
            message("{label}: {value}", label=label, value=value)
            for label, value in settings.in_force(task)
            if (str(label), str(value)) not in usual
        ]
        said = message("Settings: {settings}.", settings=Listing(unusual, len(unusual), message("; ")))
        return sentences(self.lesson.task, *[said] * bool(unusual))

    @property
    def case_sentence(self) -> Message | None:
        values = [
            equality(name, self.case.column(name).text(0) or message("(blank)"))
            for name in self.model.data.schema.input_names
        ]
        return (
            message("The case: {values}.", values=Listing(values, len(values)))
            if self.lesson.is_about_a_case
            else None
        )

    @cached_property
    def rows(self) -> Ints:
        """Those that the student needs, as places in the table."""
        is_pruning = self.lesson.given_stage is not None
        return np.union1d(
            self.model.data.rows, validation_rows(self.model) if is_pruning else self.model.data.rows
        )

    @cached_property
    def identity(self) -> Hashable:
        """A value that is equal for exercises with the same questions, even if the model was trained anew."""
        model = self.model
        data = model.data.on_rows(self.rows)
        case = model.data.schema.encode(self.case).tobytes() if self.lesson.is_about_a_case else None
        cells = hashlib.sha256(data.x.tobytes() + data.y.tobytes() + model.data.rows.tobytes()).digest()
        return model.method.name, model.settings, self.lesson.name, data.schema, data.seed, cells, case

    def data_lines(self) -> list[list[str]]:
        return data_lines(self.model, self.rows)

    def require_few_rows(self) -> None:
        if len(self.rows) > MOST_ROWS:
            raise DataError(
                message(
                    "An exercise can have up to {most} rows, and this one would have {rows}.",
                    most=MOST_ROWS,
                    rows=len(self.rows),
                ),
                _TOO_LONG,
            )

    def questions(self, on_paper: bool) -> list[Question]:
        self.require_few_rows()
        found, blanks = [], 0
        for question in self.lesson.questions(on_paper):
            found.append(question)
            if len(found) > _MOST_QUESTIONS or (blanks := blanks + len(question.blanks)) > _MOST_BLANKS:
                raise DataError(message("This working is too long to be done by hand."), _TOO_LONG)
        return found

    def tree_at(self, stage: int | None) -> Diagram | None:
        """Only as much of it as the student knows. A tree to be pruned shows its counts."""
        diagram = None if stage is None else tree_diagram(self.model, stage)
        if diagram is None:
            return None
        if self.lesson.given_stage is not None:
            return _CountedDiagram(**{item.name: getattr(diagram, item.name) for item in fields(diagram)})
        return _as_far_as_decided(diagram)


def exercises_of(model: Model, case: Table | None = None) -> list[Exercise]:
    """Without a case, it is the first row that has no answer, or else one that is made up."""
    case = case or (_own_case(model) if model.method.needs_a_target else model.data.table.take([0]))
    if not (lessons := model_lessons(model, case)):
        raise DataError(
            message("The working of {method} cannot be set as an exercise here.", method=model.method.title),
            message("Choose a tree, naive Bayes, nearest neighbours or nearest mean, on rows that differ."),
        )
    return [Exercise(model, lesson, case) for lesson in lessons]


def equality(name: str, value: str | Message) -> Message:
    """No line ends inside it."""
    return Message("{name}\u00a0=\u00a0{value}", {"name": name, "value": value})


def data_lines(model: Model, rows: Ints) -> list[list[str]]:
    """The headings, then these rows, with only the columns that the model uses."""
    table, schema = model.data.table, model.data.schema
    columns = [
        table.column(name) for name in (*schema.input_names, *[schema.target] * model.method.needs_a_target)
    ]
    labels, judges = table.with_role_of(Role.LABEL), set(validation_rows(model).tolist()) & set(rows.tolist())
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
    is_complete = ~np.any([column.gaps for column in inputs], axis=0)
    if len(questions := np.flatnonzero(data.table.column(data.schema.target).gaps & is_complete)):
        return data.table.take(questions[:1])
    random = np.random.default_rng(data.seed)
    drawn = tuple(column.take(random.choice(data.rows, _TRIES_FOR_A_NEW_CASE)) for column in inputs)
    cases = Table(drawn, np.arange(_TRIES_FOR_A_NEW_CASE))
    x = data.schema.encode(cases)
    is_new = [not (np.isnan(case).any() or (case == data.x.T).all(axis=1).any()) for case in x.T]
    is_in_doubt = model.predict_encoded(x).probabilities.max(axis=1) < _SURE if model.classes else is_new
    return cases.take([int(np.argmax(2 * np.array(is_new) + is_in_doubt))])


def _as_far_as_decided(diagram: Diagram) -> Diagram:
    """A node that is still open is drawn as a question, even if it will be a leaf."""
    reached = int(np.count_nonzero(diagram.parent < diagram.decided))
    is_open = np.arange(reached) >= diagram.decided
    return replace(
        diagram,
        parent=diagram.parent[:reached],
        number=diagram.number[:reached],
        is_leaf=diagram.is_leaf[:reached] & ~is_open,
        is_by_hand=diagram.is_by_hand[:reached] & ~is_open,
        question=lambda node: "?" if is_open[node] else diagram.question(node),
    )


class _CountedDiagram(Diagram):
    def size(self, node: int) -> Message:
        if not self.classes:
            return super().size(node)
        counts = zip(self.classes, self.counts[node].tolist(), strict=True)
        listed = [message("{name}: {count}", name=name, count=amount(n)) for name, n in counts if n]
        return Message("{counts}", {"counts": Listing(listed, len(listed))})
