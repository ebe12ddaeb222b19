"""Exercises on random tables, which are free of ties and equally long."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from engine.classroom.exercise import Exercise, build_exercises
from engine.classroom.variant_tables import TableSampler
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import counted, message
from engine.models.base import Model
from engine.models.given_figures import no_variants_error
from engine.models.mixins import tree_diagram
from engine.models.settings import Settings
from engine.preprocessing.dataset import build_dataset
from engine.preprocessing.holdout import Holdout
from engine.progress import Progress, ignore_progress
from engine.working.question import ChoiceBlank

MAX_VARIANTS = 100
_TREE_DEPTHS = (2, 3)
_MAX_DRAWS = 2000  # for one variant
_FRESH_DRAWS = 30  # after so many, most tables are made by altering one that had the right size
_PILOT_SIZE = 7  # the commonest length among so many variants becomes that of all
_KEPT_SETTINGS = ("criterion",)  # these define the method, whatever the size of the table


class _Size(NamedTuple):
    """How long an exercise is."""

    tree: tuple[int, int] | None
    root_blanks: int  # of a tree that is grown, or else 0
    blanks: int  # when every step is set out on paper
    sections: int  # on paper, including those that are to stay empty

    @classmethod
    def of(cls, exercise: Exercise) -> "_Size":
        questions = exercise.questions(on_paper=True)
        root = [question for question in questions if exercise.is_on_growing and not question.stage]
        root_blanks = sum(len(question.blanks) for question in root)
        blanks = sum(len(question.blanks) for question in questions)
        return cls(_tree_size(exercise.model), root_blanks, blanks, len(questions))


def generate_variants(
    exercise: Exercise, count: int, seed: int, progress: Progress = ignore_progress
) -> list[Exercise]:
    """Return `count` equally long exercises like this one, each on its own table, or raise a DataError.

    The same seed gives the same variants, and asking for more leaves the first ones as they were.
    """
    if not count:
        return []
    generator = _VariantGenerator(exercise, np.random.default_rng(seed))
    pilot = list(islice(generator.candidates(lambda _fraction: progress(0)), _PILOT_SIZE))
    if not pilot:
        raise _no_variants_error(count)
    sizes = {variant: _Size.of(variant) for variant in pilot}
    ((size, _times),) = Counter(sizes.values()).most_common(1)
    generator.models_of_size.extend(variant.model for variant in pilot if sizes[variant] == size)
    variants: list[Exercise] = []
    while len(variants) < count:
        previous = variants[-1] if variants and exercise.is_on_growing else None
        candidates = generator.candidates(lambda _fraction: progress(len(variants) / count), previous, size)
        variant = next(candidates, None)
        if variant is None:
            raise _no_variants_error(count)
        generator.seen_tables.add(str(variant.data_rows()))
        generator.models_of_size.append(variant.model)
        variants.append(variant)
    return variants


def draw_variant(exercise: Exercise, seed: int, progress: Progress = ignore_progress) -> Exercise:
    """Return one exercise like this one, of any length, or raise a DataError."""
    for variant in _VariantGenerator(exercise, np.random.default_rng(seed)).candidates(progress):
        return variant
    raise _no_variants_error(1)


def _no_variants_error(count: int) -> DataError:
    return DataError(
        counted(
            "No table of this shape was found that makes a clean exercise, with no ties.",
            "No {n} different tables of this shape were found that make clean exercises, with no ties.",
            count,
        ),
        message(
            "Ask for fewer, or give the table more rows and at least two inputs. "
            "A tree must be free to grow two levels, with no split chosen by hand."
        ),
    )


@dataclass(frozen=True, eq=False)
class _VariantGenerator:
    exercise: Exercise
    rng: np.random.Generator
    seen_tables: set[str] = field(default_factory=set)
    models_of_size: list[Model] = field(default_factory=list)  # of the clean exercises with the wanted size

    def __post_init__(self) -> None:
        if self.exercise.given_figures:
            raise no_variants_error()
        self.seen_tables.add(str(self.exercise.data_rows()))

    @cached_property
    def _sampler(self) -> TableSampler:
        return TableSampler(self.exercise.model, self.rng)

    @cached_property
    def _settings(self) -> Settings:
        """The model's settings, with the defaults in place of those that it got for its table's size."""
        model = self.exercise.model
        defaults = model.method.defaults
        initial = model.method.initial_settings(model.data.table)
        untouched = {
            name: getattr(defaults, name)
            for name in model.method.practical_values(model.data.table)
            if getattr(model.settings, name) == getattr(initial, name) and name not in _KEPT_SETTINGS
        }
        return model.settings.with_values(untouched)

    def candidates(
        self, progress: Progress, previous: Exercise | None = None, size: _Size | None = None
    ) -> Iterator[Exercise]:
        """Yield the clean exercises on new tables among a limited number of draws.

        A tree must have another root split than `previous`, and the exercise the given size, if any.
        """
        for draw in range(_MAX_DRAWS):
            progress(draw / _MAX_DRAWS)
            if size and draw >= _FRESH_DRAWS and draw % 4:
                earlier = self.models_of_size[self.rng.integers(len(self.models_of_size))].data
                table = self._sampler.shuffle_some_cells(earlier.table)
                seed = earlier.seed
            else:
                table = self._sampler.draw()
                seed = int(self.rng.integers(2**31))
            try:
                variant = self._try_table(table, seed, previous, size)
            except DataError:
                continue
            if variant and str(variant.data_rows()) not in self.seen_tables:
                yield variant

    def _try_table(
        self, table: Table, seed: int, previous: Exercise | None, size: _Size | None
    ) -> Exercise | None:
        """Return the exercise on a table, or None if that has a tie or an unsuitable tree."""
        model = self.exercise.model
        data = model.data
        holdout = Holdout(data.holdout.size) if data.holdout and self._sampler.keeps_all_rows else None
        dataset = build_dataset(table, split_column=data.split_column, seed=seed, holdout=holdout)
        fitted = model.method.fit(dataset, self._settings)
        if len(fitted.classes) < min(len(model.classes), 3) or not _has_suitable_tree(fitted, previous):
            return None
        if size and _tree_size(fitted) != size.tree:
            return None
        if self.exercise.lesson.initial_stage is not None and not _is_partly_pruned(fitted):
            return None
        for exercise in build_exercises(fitted):
            if exercise.lesson.name == self.exercise.lesson.name:
                has_other_size = size and _Size.of(exercise) != size
                return None if has_other_size or _has_tie(exercise) else exercise
        return None


def _tree_size(model: Model) -> tuple[int, int] | None:
    """Return the numbers of nodes and of splits in the unpruned tree, or None if the model has no tree."""
    tree = tree_diagram(model, with_cuts=True)
    return None if tree is None else (len(tree.parent), len(np.unique(tree.parent[1:])))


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
    is_stump = model.settings.to_json().get("max_depth") == depth == 1
    return (depth in _TREE_DEPTHS or is_stump) and (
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
