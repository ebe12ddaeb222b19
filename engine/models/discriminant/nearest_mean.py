"""Nearest mean, with one mean for each class or for each of its sub-classes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

import numpy as np

from engine.arrays import FloatArray, IntArray, split_by_class
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import ItemList, Message, message
from engine.models.common.case import Case
from engine.models.common.contours import find_contours
from engine.models.common.lessons import (
    build_class_choice,
    build_prediction_lesson,
    preprocessing_questions,
    scaled_rows_table,
)
from engine.models.common.preprocessing_steps import PreprocessedCase, PreprocessingSteps
from engine.models.common.scoring_model import StepBuilders
from engine.models.common.step_parts import dimension_table
from engine.models.discriminant.base import CentroidModel
from engine.models.discriminant.fitting import fit_means_and_covariances, k_means
from engine.models.discriminant.help import NEAREST_MEAN_HELP, SUBCLASS_MEANS_HELP
from engine.models.discriminant.settings import NearestMeanSettings, SubclassMeansSettings
from engine.models.discriminant.steps import CentroidSteps
from engine.models.mixins import LessonMixin
from engine.preprocessing.dataset import MAX_CLASSES, Dataset
from engine.preprocessing.decision_grid import DecisionGrid
from engine.preprocessing.preprocessor import Preprocessor
from engine.progress import Progress, sub_progress
from engine.saved_arrays import Arrays
from engine.working.expr import Difference, Largest, Number, Ratio, Reduction, Result, Square
from engine.working.notation import variable
from engine.working.overlays import CurvesOverlay, Overlay
from engine.working.question import Lesson, Question, to_question_parts
from engine.working.step import Formula, Step, StepCell, StepTable

_COVARIANCES = {"euclidean": None, "mahalanobis": "own", "pooled": "pooled"}
_MOST_MEANS_BISECTED = 4  # more lines would bury the points


@dataclass(frozen=True, eq=False, repr=False)
class NearestMean(LessonMixin, CentroidModel):
    settings: NearestMeanSettings

    @classmethod
    def fit_preprocessor(cls, data: Dataset, settings: NearestMeanSettings) -> Preprocessor:
        return Preprocessor.fit(data, settings.scaling, is_lean=settings.metric != "euclidean")

    @classmethod
    def fit_arrays(
        cls, space: Preprocessor, data: Dataset, settings: NearestMeanSettings, progress: Progress
    ) -> Arrays:
        points, group = space.transform(data.x), data.y
        if isinstance(settings, SubclassMeansSettings):
            group = _subclasses(points, data, settings, sub_progress(progress, 0, 0.9))
        return fit_means_and_covariances(
            points, group, _COVARIANCES[settings.metric], settings, sub_progress(progress, 0.9, 1)
        )

    @property
    def has_probabilities(self) -> bool:
        return False

    def scores(self, x: FloatArray) -> FloatArray:
        firsts = self.group_classes.searchsorted(np.arange(len(self.classes)))
        return -np.sqrt(np.minimum.reduceat(self.squared_distances(x), firsts, axis=0))

    @cached_property
    def group_names(self) -> list[str]:
        settings, owners = self.settings, self.group_classes
        if not isinstance(settings, SubclassMeansSettings):
            return self.classes
        parts = [str(number) for number in np.arange(len(owners)) - owners.searchsorted(owners) + 1]
        if settings.subclass_column:
            rows = self.data.rows[np.unique(self.row_groups, return_index=True)[1]]
            parts = [self.data.table.column(settings.subclass_column).text(row) or "–" for row in rows]
        return [f"{self.classes[owner]} · {part}" for owner, part in zip(owners, parts, strict=True)]

    def overlays(self) -> tuple[Overlay, ...]:
        pairs = [
            (a, b)
            for a, b in combinations(range(len(self.means)), 2)
            if self.group_classes[a] != self.group_classes[b]
        ]

        def leads(plane: DecisionGrid) -> FloatArray:
            squares = self.squared_distances(plane.cases()).reshape(-1, *plane.shape)
            return np.array([squares[a] - squares[b] for a, b in pairs])

        meaning = message("Large markers are means, and each thin line is equally far from two of them.")
        bisectors = CurvesOverlay(partial(find_contours, heights=leads, levels=[0]), meaning)
        return (*[bisectors] * (len(self.means) <= _MOST_MEANS_BISECTED), *self.centre_overlays())

    @cached_property
    def _sums(self) -> CentroidSteps:
        settings = self.settings
        return CentroidSteps(
            self,
            not isinstance(settings, SubclassMeansSettings),
            settings.variance == "sample",
            settings.shrinkage,
        )

    def training_steps(self) -> StepBuilders:
        ellipses = self.ellipse_overlays(
            2, message("Each ellipse lies at a Mahalanobis distance of 2 from its mean.")
        )
        is_straight = len(self.means) == 2 and not len(self.whitening)
        return [
            PreprocessingSteps(self.data, self.preprocessor).step,
            *[self._subclass_step] * (not self._sums.groups_are_classes),
            partial(self._sums.means_step, self.centre_overlays()),
            *self._sums.covariance_steps([*ellipses, *self.centre_overlays()]),
            *[self._bisector_step] * is_straight,
        ]

    def _subclass_step(self) -> Step:
        assert isinstance(self.settings, SubclassMeansSettings)
        how = (
            message("Each class is divided by the values of “{name}”.", name=self.settings.subclass_column)
            if self.settings.subclass_column
            else message(
                "Each class is divided by k-means. "
                "It starts from rows drawn at random, gives every row to its "
                "nearest mean, moves the means, and repeats that until no row moves."
            )
        )
        members = (self.data.rows[self.row_groups == group] for group in range(len(self.means)))
        lines: list[list[StepCell]] = [
            [name, len(rows), ItemList(self.data.table.row_labels(rows[:12].tolist()), 12, total=len(rows))]
            for name, rows in zip(self.group_names, members, strict=True)
        ]
        grid = StepTable.from_rows([message("Sub-class"), message("Size"), message("Its rows")], lines)
        return Step(message("The sub-classes"), (how, grid), overlays=tuple(self.centre_overlays()))

    def _bisector_step(self) -> Step:
        first, second = self._sums.mean_vector(0, "a"), self._sums.mean_vector(1, "b")
        offset = Ratio(Difference(Reduction(Square(second)), Reduction(Square(first))), Number(2))

        def weight(at: int, _column: int) -> Result:
            return Result(f"w{at}", (), Difference(first.element(at), second.element(at)))

        said = message(
            "The boundary lies halfway between the means a and b. "
            "A case is “{name}” where w·x + w₀ is above 0.",
            name=self.classes[0],
        )
        grid = dimension_table(
            self.preprocessor.dimension_name, len(self.preprocessor), ["w = a − b"], weight
        )
        blocks = (said, grid, Formula(Result("w0", (variable("w", "0"),), offset)))
        return Step(message("The bisector"), blocks, overlays=self.overlays())

    def prediction_steps(self, case: Case) -> StepBuilders:
        point = PreprocessedCase(case, self.preprocessor)
        return [point.step, partial(self._answer_step, point)]

    def _answer_step(self, point: PreprocessedCase) -> Step:
        blocks, distances = self._sums.distance_blocks(point, is_squared=False)
        owned = (
            [distances[group] for group in np.flatnonzero(self.group_classes == place)]
            for place in range(len(self.classes))
        )
        scores = [
            point.distance_result(
                f"score{place}", (), Largest(tuple(Difference(None, distance) for distance in own))
            )
            for place, own in enumerate(owned)
        ]
        rule = message("The nearest mean wins. A class’s score is minus the distance to its nearest mean.")
        table = point.case.class_table(scores, (message("Score"), scores))
        return point.case.classification_step([*blocks, rule, table], scores, marks=self.overlays())

    def lessons(self, case: Table) -> list[Lesson]:
        return [build_prediction_lesson(self, case, [message("The nearest mean wins.")], self._questions)]

    def _questions(self, case: Case) -> Iterator[Question]:
        point, sums = PreprocessedCase(case, self.preprocessor), self._sums
        yield from preprocessing_questions(point)
        if not sums.groups_are_classes:
            yield Question.from_given_step(self._subclass_step())
        means = sums.means_step(())
        rows = [scaled_rows_table(point, self.training_points, range(len(self.data)))] * bool(
            self.preprocessor.is_scaled.any()
        )
        yield Question(means.title, [*rows, *to_question_parts(means.blocks)], means)
        yield from (Question.from_given_step(make()) for make in sums.covariance_steps(()))
        step, (distances, _results) = self._answer_step(point), sums.distance_blocks(point, is_squared=False)
        choice = build_class_choice(step, message("The nearest mean wins."))
        found = [
            sums.mean(at, group) for group in range(len(self.means)) for at in range(len(self.preprocessor))
        ]
        yield Question(
            message("The decision"), [*to_question_parts(distances), choice], step, prerequisites=found
        )

    def summary(self) -> list[tuple[Message, int]]:
        return [(message("Means"), len(self.means))]

    def to_json(self) -> dict[str, object]:
        return {"columns": self.preprocessor.dimension_names, "means": self.means.tolist()}


def _subclasses(
    points: FloatArray, data: Dataset, settings: SubclassMeansSettings, progress: Progress
) -> IntArray:
    """Numbered class by class."""
    classes, within = len(data.schema.classes), np.empty(len(data), np.intp)
    if name := settings.subclass_column:
        within = np.unique(data.table.column(name).values[data.rows], return_inverse=True)[1]
    else:
        random = np.random.default_rng(data.seed)
        for place, members in enumerate(split_by_class(points, data.y, classes)):
            own = sub_progress(progress, place / classes, (place + 1) / classes)
            within[data.y == place] = k_means(members, settings.subclasses, random, own)
    groups, group = np.unique(data.y * len(data) + within, return_inverse=True)
    if name and len(groups) > MAX_CLASSES:
        raise DataError(
            message("“{name}” makes {n} sub-classes, which is too many.", name=name, n=len(groups)),
            message("Choose a column with few values, or k-means."),
        )
    return group


NEAREST_MEAN = NearestMean.build_method(
    "nearest-mean",
    message("Nearest mean"),
    message("A case goes to the class whose mean is nearest."),
    NearestMeanSettings(),
    NearestMeanSettings(scaling="none"),
    help=NEAREST_MEAN_HELP,
)
SUBCLASS_MEANS = NearestMean.build_method(
    "subclass-means",
    message("Sub-class means"),
    message("Each class is divided into parts, and a case goes to the class of the nearest part’s mean."),
    SubclassMeansSettings(),
    SubclassMeansSettings(scaling="none"),
    help=SUBCLASS_MEANS_HELP,
)
