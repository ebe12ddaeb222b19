"""Small tables of the same shape as a model's, drawn at random, that make clean exercises."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import IntArray
from engine.classroom.exercise import Exercise, build_exercises, format_data_rows
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import counted, message
from engine.models.base import Model
from engine.models.mixins import given_rows, tree_diagram, validation_rows
from engine.preprocessing.dataset import build_dataset
from engine.progress import Progress, ignore_progress
from engine.working.question import ChoiceBlank

MAX_VARIANTS = 100
_MOST_ROWS_KEPT, _ROWS_OF_A_SAMPLE = 24, 16
_LEVELS = (2, 3)
_MOST_DRAWS = 2000  # for one variant
_NOISE = 0.07  # the share of rows that go against the rule, so that pruning has something to cut


def generate_variants(
    exercise: Exercise, count: int, seed: int, progress: Progress = ignore_progress
) -> list[Exercise]:
    """The same seed gives the same variants, and asking for more leaves the first as they were."""
    drawer, found = _VariantGenerator(exercise, np.random.default_rng(seed)), list[Exercise]()
    tables = {str(format_data_rows(exercise.model, exercise.rows))}
    while len(found) < count:
        for _draw in range(_MOST_DRAWS):
            progress(len(found) / count)
            variant = drawer.generate(unlike=found[-1] if found else None)
            if variant and (table := str(variant.data_rows())) not in tables:
                tables.add(table)
                found.append(variant)
                break
        else:
            raise DataError(
                counted(
                    "No table of this shape was found that makes a clean exercise, with no ties.",
                    "No {n} different tables of this shape were found that make clean exercises, with no "
                    "ties.",
                    count,
                ),
                message(
                    "Ask for fewer, or give the table more rows and at least two inputs. "
                    "A tree must be free to grow two levels, with no split chosen by hand."
                ),
            )
    return found


@dataclass(frozen=True, eq=False)
class _VariantGenerator:
    exercise: Exercise
    rng: np.random.Generator

    @property
    def _model(self) -> Model:
        return self.exercise.model

    @cached_property
    def _frame(self) -> Table:
        """The rows whose labels and marks every variant keeps."""
        rows = np.union1d(given_rows(self._model), self._model.data.test_rows)
        if len(rows) > _MOST_ROWS_KEPT:
            held = np.intersect1d(validation_rows(self._model), rows)[: _ROWS_OF_A_SAMPLE // 2]
            rows = np.union1d(self._model.data.rows[:_ROWS_OF_A_SAMPLE], held)
        return self._model.data.table.take(rows)

    def generate(self, unlike: Exercise | None) -> Exercise | None:
        """None if the draw makes no clean exercise."""
        model, data = self._model, self._model.data
        table = self._by_a_rule() if model.tree else self._by_class()
        holdout = data.holdout if len(data.table) <= _MOST_ROWS_KEPT else 0
        try:
            rows = build_dataset(
                table, marks=data.split_column, seed=int(self.rng.integers(2**31)), holdout=holdout
            )
            drawn = model.method.fit(rows, model.settings)
            if len(drawn.classes) < min(len(model.classes), 3) or not _has_a_good_tree(drawn, unlike):
                return None
            if self.exercise.lesson.initial_stage is not None and not _is_partly_pruned(drawn):
                return None
            exercises = build_exercises(drawn)
        except DataError:
            return None
        wanted = next((each for each in exercises if each.lesson.name == self.exercise.lesson.name), None)
        return wanted if wanted and not any(map(_has_a_tie, exercises)) else None

    def _by_class(self) -> Table:
        """Each cell comes from another row of the same class, so the classes differ as they did."""
        data = self._model.data
        strata = self.rng.choice(data.strata, len(self._frame))
        sources = {}
        for name in (*data.schema.input_names, data.schema.target):
            known = ~data.table.column(name).is_missing[data.rows]
            pools = (data.rows[known & (data.strata == stratum)] for stratum in strata)
            sources[name] = np.array([self.rng.choice(p if len(p) else data.rows) for p in pools])
        return self._filled(sources)

    def _by_a_rule(self) -> Table:
        """The inputs are drawn freely, and a small hidden tree gives the answers."""
        data, size = self._model.data, len(self._frame)
        sources = {name: self._known_rows(name, size) for name in data.schema.input_names}
        answers = self._exemplars(size)
        waiting = [(np.arange(size), 0)]
        while waiting:
            rows, level = waiting.pop()
            name = data.schema.input_names[self.rng.integers(len(sources))]
            parts = self._parted(name, sources[name][rows])
            deeper = self.rng.integers(parts.max() + 1)
            for part, answer in enumerate(self._exemplars(int(parts.max()) + 1)):
                answers[rows[parts == part]] = answer
                if part == deeper and level < 1:
                    waiting.append((rows[parts == part], level + 1))
        noisy = self.rng.random(size) < _NOISE
        return self._filled(sources | {data.schema.target: np.where(noisy, self._exemplars(size), answers)})

    def _parted(self, name: str, sources: IntArray) -> IntArray:
        """Each cell's branch, from 0."""
        column = self._model.data.table.column(name)
        values = column.values[sources]
        return np.unique(
            values > np.median(values) if column.kind.is_numeric else values, return_inverse=True
        )[1]

    def _exemplars(self, size: int) -> IntArray:
        """Rows to take answers from, with each class about as often as any other."""
        data = self._model.data
        firsts = data.rows[np.unique(data.y, return_index=True)[1]]
        return np.resize(self.rng.permutation(firsts), size)[self.rng.permutation(size)]

    def _known_rows(self, name: str, size: int) -> IntArray:
        rows = self._model.data.rows
        known = rows[~self._model.data.table.column(name).is_missing[rows]]
        return self.rng.choice(known if len(known) else rows, size)

    def _filled(self, sources: dict[str, IntArray]) -> Table:
        table = self._frame
        for name, rows in sources.items():
            table = table.with_column(self._model.data.table.column(name).take(rows))
        return table


def _has_a_good_tree(model: Model, unlike: Exercise | None) -> bool:
    """As it is grown, before any pruning."""
    if (tree := tree_diagram(model, with_cuts=True)) is None:
        return True
    levels, node = 0, len(tree.parent) - 1
    while node:
        levels, node = levels + 1, tree.parent[node]
    other = tree_diagram(unlike.model, with_cuts=True) if unlike else None
    return levels in _LEVELS and (other is None or other.split_text(0) != tree.split_text(0))


def _is_partly_pruned(model: Model) -> bool:
    """So that the student meets both decisions."""
    full, pruned = tree_diagram(model, with_cuts=True), tree_diagram(model)
    return full is not None and pruned is not None and 1 < len(pruned.parent) < len(full.parent)


def _has_a_tie(exercise: Exercise) -> bool:
    blanks = (blank for question in exercise.lesson.questions(False) for blank in question.blanks)
    ties = (len(blank.correct_options) > 1 for blank in blanks if isinstance(blank, ChoiceBlank))
    # Among categories, some rows are always equally far from a case. Only its class has to be clear.
    return list(ties)[-1:] == [True] if exercise.lesson.has_case else any(ties)
