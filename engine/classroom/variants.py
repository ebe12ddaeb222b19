"""Small tables of the same shape as a model's, drawn at random, that make clean exercises."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import IntArray
from engine.classroom.exercise import Exercise, build_exercises
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import counted, message
from engine.models.base import Model
from engine.models.mixins import rows_before_validation, tree_diagram, validation_rows
from engine.models.settings import Settings
from engine.preprocessing.dataset import Dataset, build_dataset
from engine.preprocessing.holdout import Holdout
from engine.progress import Progress, ignore_progress
from engine.working.question import ChoiceBlank

MAX_VARIANTS = 100
_MAX_ROWS_KEPT = 24  # the variants of a table with no more rows keep its size
_SAMPLE_SIZE = 16  # training rows in the variants of a larger table
_TREE_DEPTHS = (2, 3)
_MAX_DRAWS = 2000  # for one variant
_NOISE = 0.07  # the share of rows that go against the rule, so that pruning has something to cut


def generate_variants(
    exercise: Exercise, count: int, seed: int, progress: Progress = ignore_progress
) -> list[Exercise]:
    """Return `count` exercises like this one, each on a different random table, or raise a DataError.

    The same seed gives the same variants, and asking for more leaves the first ones as they were.
    """
    generator = _VariantGenerator(exercise, np.random.default_rng(seed))
    variants: list[Exercise] = []
    seen_tables = {str(exercise.data_rows())}
    while len(variants) < count:
        for _draw in range(_MAX_DRAWS):
            progress(len(variants) / count)
            variant = generator.generate(previous=variants[-1] if variants else None)
            if variant is None:
                continue
            table = str(variant.data_rows())
            if table not in seen_tables:
                seen_tables.add(table)
                variants.append(variant)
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
    return variants


@dataclass(frozen=True, eq=False)
class _VariantGenerator:
    exercise: Exercise
    rng: np.random.Generator

    @property
    def _model(self) -> Model:
        return self.exercise.model

    @cached_property
    def _template(self) -> Table:
        """The rows that every variant starts from. It keeps their labels and their split column."""
        data = self._model.data
        rows = self._used_rows
        if len(rows) > _MAX_ROWS_KEPT:
            validation = np.intersect1d(validation_rows(self._model), rows)[: _SAMPLE_SIZE // 2]
            rows = np.union1d(data.rows[data.first_copies[:_SAMPLE_SIZE]], validation)
        return data.table.take(rows)

    @cached_property
    def _settings(self) -> Settings:
        """The model's settings, with the defaults in place of those that it got for its table's size."""
        model = self._model
        defaults = model.method.defaults
        initial = model.method.initial_settings(model.data.table)
        untouched = {
            name: getattr(defaults, name)
            for name in model.method.practical_values(model.data.table)
            if getattr(model.settings, name) == getattr(initial, name)
        }
        return model.settings.with_values(untouched)

    @cached_property
    def _used_rows(self) -> IntArray:
        """The distinct rows that the model was trained, validated or tested on."""
        return np.union1d(rows_before_validation(self._model), self._model.data.test_rows)

    @cached_property
    def _distinct_data(self) -> Dataset:
        """The training rows that cells are drawn from, each once. The template keeps their counts."""
        return self._model.data.take(self._model.data.first_copies)

    def generate(self, previous: Exercise | None) -> Exercise | None:
        """Draw one table and return its exercise, or None if that has a tie or an unsuitable tree.

        A tree's root split must differ from that of `previous`.
        """
        model = self._model
        data = model.data
        table = self._draw_by_rule() if model.tree else self._draw_by_class()
        holdout = (
            Holdout(data.holdout.size) if data.holdout and len(self._used_rows) <= _MAX_ROWS_KEPT else None
        )
        try:
            seed = int(self.rng.integers(2**31))
            dataset = build_dataset(table, split_column=data.split_column, seed=seed, holdout=holdout)
            fitted = model.method.fit(dataset, self._settings)
            if len(fitted.classes) < min(len(model.classes), 3) or not _has_suitable_tree(fitted, previous):
                return None
            if self.exercise.lesson.initial_stage is not None and not _is_partly_pruned(fitted):
                return None
            exercises = build_exercises(fitted)
        except DataError:
            return None
        for exercise in exercises:
            if exercise.lesson.name == self.exercise.lesson.name:
                return None if any(map(_has_tie, exercises)) else exercise
        return None

    def _draw_by_class(self) -> Table:
        """Return a table whose cells each come from a row of the same class, so that classes still differ."""
        data = self._distinct_data
        strata = self.rng.choice(data.strata, len(self._template))
        sources = {}
        for name in (*data.schema.input_names, data.schema.target):
            known = ~data.table.column(name).is_missing[data.rows]
            pools = (data.rows[known & (data.strata == stratum)] for stratum in strata)
            sources[name] = np.array([self.rng.choice(pool if len(pool) else data.rows) for pool in pools])
        return self._fill_template(sources)

    def _draw_by_rule(self) -> Table:
        """Return a table with independent inputs, whose target follows a small hidden tree."""
        data = self._model.data
        size = len(self._template)
        sources = {name: self._draw_known_rows(name, size) for name in data.schema.input_names}
        target_sources = self._draw_target_rows(size)
        stack = [(np.arange(size), 0)]
        while stack:
            rows, depth = stack.pop()
            name = data.schema.input_names[self.rng.integers(len(sources))]
            branches = self._assign_branches(name, sources[name][rows])
            branch_to_split = self.rng.integers(branches.max() + 1)
            for branch, target_source in enumerate(self._draw_target_rows(int(branches.max()) + 1)):
                target_sources[rows[branches == branch]] = target_source
                if branch == branch_to_split and depth < 1:
                    stack.append((rows[branches == branch], depth + 1))
        is_noisy = self.rng.random(size) < _NOISE
        sources[data.schema.target] = np.where(is_noisy, self._draw_target_rows(size), target_sources)
        return self._fill_template(sources)

    def _assign_branches(self, name: str, sources: IntArray) -> IntArray:
        """Return the branch index of each source row in a split on this column, at its median if numeric."""
        column = self._model.data.table.column(name)
        values = column.values[sources]
        if column.kind.is_numeric:
            values = values > np.median(values)
        return np.unique(values, return_inverse=True)[1]

    def _draw_target_rows(self, size: int) -> IntArray:
        """Return rows to take the target from, with each class about as often as any other."""
        data = self._distinct_data
        first_row_of_class = data.rows[np.unique(data.y, return_index=True)[1]]
        return np.resize(self.rng.permutation(first_row_of_class), size)[self.rng.permutation(size)]

    def _draw_known_rows(self, name: str, size: int) -> IntArray:
        """Return training rows drawn with replacement, from those with a value in this column, if any."""
        rows = self._distinct_data.rows
        known = rows[~self._model.data.table.column(name).is_missing[rows]]
        return self.rng.choice(known if len(known) else rows, size)

    def _fill_template(self, sources: dict[str, IntArray]) -> Table:
        """Return the template with each named column's cells taken from these rows of the model's table."""
        table = self._template
        for name, rows in sources.items():
            table = table.with_column(self._model.data.table.column(name).take(rows))
        return table


def _has_suitable_tree(model: Model, previous: Exercise | None) -> bool:
    """Return whether the unpruned tree has a suitable depth, and another root split than `previous`.

    A model without a tree passes.
    """
    tree = tree_diagram(model, with_cuts=True)
    if tree is None:
        return True
    depth = 0
    node = len(tree.parent) - 1
    while node:
        depth += 1
        node = tree.parent[node]
    previous_tree = tree_diagram(previous.model, with_cuts=True) if previous else None
    return depth in _TREE_DEPTHS and (
        previous_tree is None or previous_tree.split_text(0) != tree.split_text(0)
    )


def _is_partly_pruned(model: Model) -> bool:
    """Return whether pruning cuts some splits and keeps others, so that the student meets both decisions."""
    full = tree_diagram(model, with_cuts=True)
    pruned = tree_diagram(model)
    return full is not None and pruned is not None and 1 < len(pruned.parent) < len(full.parent)


def _has_tie(exercise: Exercise) -> bool:
    blanks = (blank for question in exercise.lesson.questions(False) for blank in question.blanks)
    ties = (len(blank.correct_options) > 1 for blank in blanks if isinstance(blank, ChoiceBlank))
    if not exercise.lesson.has_case:
        return any(ties)
    # Among categories, some rows are always equally far from a case. Only its class, the last choice,
    # has to be clear.
    is_tied = list(ties)
    return bool(is_tied) and is_tied[-1]
