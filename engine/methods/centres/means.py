"""Nearest mean, with one mean for each class or for each of its sub-classes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

import numpy as np

from engine.arrays import Floats, Ints, by_class
from engine.errors import DataError
from engine.features.dataset import MOST_CLASSES, Dataset
from engine.features.plane import Plane
from engine.features.space import Space
from engine.messages import Listing, Message, message
from engine.methods.centres.fitting import fitted, k_means
from engine.methods.centres.model import Centres
from engine.methods.centres.primers import NEAREST_MEAN_PRIMER, SUBCLASS_MEANS_PRIMER
from engine.methods.centres.settings import MeanSettings, SubclassSettings
from engine.methods.centres.sums import Sums
from engine.methods.common.case import Case
from engine.methods.common.curves import contours
from engine.methods.common.lessons import class_choice, lesson_on, placing_questions, scaled_rows
from engine.methods.common.model import Steps
from engine.methods.common.placing import Placing, Point
from engine.methods.common.sums import table_by
from engine.methods.mixins import LessonMixin
from engine.progress import Progress, part
from engine.saved_arrays import Arrays
from engine.table.table import Table
from engine.working.expr import Difference, Largest, Number, Over, Ratio, Result, Square
from engine.working.marks import Lines, Mark
from engine.working.notation import variable
from engine.working.question import Lesson, Question, asked
from engine.working.step import Cell, Formula, Grid, Step

_COVARIANCES = {"euclidean": None, "mahalanobis": "own", "pooled": "pooled"}
_MOST_MEANS_BISECTED = 4  # more lines would bury the points


@dataclass(frozen=True, eq=False, repr=False)
class NearestMean(LessonMixin, Centres):
    settings: MeanSettings

    @classmethod
    def space_for(cls, data: Dataset, settings: MeanSettings) -> Space:
        return Space.of(data, settings.scaling, is_lean=settings.metric != "euclidean")

    @classmethod
    def learn(cls, space: Space, data: Dataset, settings: MeanSettings, progress: Progress) -> Arrays:
        points, group = space.points(data.x), data.y
        if isinstance(settings, SubclassSettings):
            group = _subclasses(points, data, settings, part(progress, 0, 0.9))
        return fitted(points, group, _COVARIANCES[settings.metric], settings, part(progress, 0.9, 1))

    @property
    def has_probabilities(self) -> bool:
        return False

    def scores(self, x: Floats) -> Floats:
        firsts = self.owners.searchsorted(np.arange(len(self.classes)))
        return -np.sqrt(np.minimum.reduceat(self.squared_distances(x), firsts, axis=0))

    @cached_property
    def names(self) -> list[str]:
        settings, owners = self.settings, self.owners
        if not isinstance(settings, SubclassSettings):
            return self.classes
        parts = [str(number) for number in np.arange(len(owners)) - owners.searchsorted(owners) + 1]
        if settings.subclass_column:
            rows = self.data.rows[np.unique(self.group, return_index=True)[1]]
            parts = [self.data.table.column(settings.subclass_column).text(row) or "–" for row in rows]
        return [f"{self.classes[owner]} · {part}" for owner, part in zip(owners, parts, strict=True)]

    def overlays(self) -> tuple[Mark, ...]:
        pairs = [
            (a, b) for a, b in combinations(range(len(self.means)), 2) if self.owners[a] != self.owners[b]
        ]

        def leads(plane: Plane) -> Floats:
            squares = self.squared_distances(plane.cases()).reshape(-1, *plane.shape)
            return np.array([squares[a] - squares[b] for a, b in pairs])

        meaning = message("Large markers are means, and each thin line is equally far from two of them.")
        bisectors = Lines(partial(contours, heights=leads, levels=[0]), meaning)
        return (*[bisectors] * (len(self.means) <= _MOST_MEANS_BISECTED), *self.centre_marks())

    @cached_property
    def _sums(self) -> Sums:
        settings = self.settings
        return Sums(
            self,
            not isinstance(settings, SubclassSettings),
            settings.variance == "sample",
            settings.shrinkage,
        )

    def training_steps(self) -> Steps:
        ellipses = self.ellipses(
            2, message("Each ellipse lies at a Mahalanobis distance of 2 from its mean.")
        )
        is_straight = len(self.means) == 2 and not len(self.whitening)
        return [
            Placing(self.data, self.space).step,
            *[self._subclass_step] * (not self._sums.are_classes),
            partial(self._sums.means_step, self.centre_marks()),
            *self._sums.covariance_steps([*ellipses, *self.centre_marks()]),
            *[self._bisector_step] * is_straight,
        ]

    def _subclass_step(self) -> Step:
        assert isinstance(self.settings, SubclassSettings)
        how = (
            message("Each class is divided by the values of “{name}”.", name=self.settings.subclass_column)
            if self.settings.subclass_column
            else message(
                "Each class is divided by k-means. "
                "It starts from rows drawn at random, gives every row to its "
                "nearest mean, moves the means, and repeats that until no row moves."
            )
        )
        members = (self.data.rows[self.group == group] for group in range(len(self.means)))
        lines: list[list[Cell]] = [
            [name, len(rows), Listing(self.data.table.row_labels(rows[:12].tolist()), 12, total=len(rows))]
            for name, rows in zip(self.names, members, strict=True)
        ]
        grid = Grid.of([message("Sub-class"), message("Size"), message("Its rows")], lines)
        return Step(message("The sub-classes"), (how, grid), marks=tuple(self.centre_marks()))

    def _bisector_step(self) -> Step:
        first, second = self._sums.mean_vector(0, "a"), self._sums.mean_vector(1, "b")
        offset = Ratio(Difference(Over(Square(second)), Over(Square(first))), Number(2))

        def weight(at: int, _column: int) -> Result:
            return Result(f"w{at}", (), Difference(first.element(at), second.element(at)))

        said = message(
            "The boundary lies halfway between the means a and b. "
            "A case is “{name}” where w·x + w₀ is above 0.",
            name=self.classes[0],
        )
        grid = table_by(self.space.name, len(self.space), ["w = a − b"], weight)
        blocks = (said, grid, Formula(Result("w0", (variable("w", "0"),), offset)))
        return Step(message("The bisector"), blocks, marks=self.overlays())

    def prediction_steps(self, case: Case) -> Steps:
        point = Point(case, self.space)
        return [point.step, partial(self._answer_step, point)]

    def _answer_step(self, point: Point) -> Step:
        blocks, distances = self._sums.distance_blocks(point, is_squared=False)
        owned = (
            [distances[group] for group in np.flatnonzero(self.owners == place)]
            for place in range(len(self.classes))
        )
        scores = [
            point.measure(f"score{place}", (), Largest(tuple(Difference(None, distance) for distance in own)))
            for place, own in enumerate(owned)
        ]
        rule = message("The nearest mean wins. A class’s score is minus the distance to its nearest mean.")
        table = point.case.class_table(scores, (message("Score"), scores))
        return point.case.conclusion([*blocks, rule, table], scores, marks=self.overlays())

    def lessons(self, case: Table) -> list[Lesson]:
        return [lesson_on(self, case, [message("The nearest mean wins.")], self._questions)]

    def _questions(self, case: Case) -> Iterator[Question]:
        point, sums = Point(case, self.space), self._sums
        yield from placing_questions(point)
        if not sums.are_classes:
            yield Question.giving(self._subclass_step())
        means = sums.means_step(())
        rows = [scaled_rows(point, self.points, range(len(self.data)))] * bool(self.space.is_scaled.any())
        yield Question(means.title, [*rows, *asked(means.blocks)], means)
        yield from (Question.giving(make()) for make in sums.covariance_steps(()))
        step, (distances, _results) = self._answer_step(point), sums.distance_blocks(point, is_squared=False)
        choice = class_choice(step, message("The nearest mean wins."))
        found = [sums.mean(at, group) for group in range(len(self.means)) for at in range(len(self.space))]
        yield Question(message("The decision"), [*asked(distances), choice], step, builds_on=found)

    def summary(self) -> list[tuple[Message, int]]:
        return [(message("Means"), len(self.means))]

    def to_json(self) -> dict[str, object]:
        return {"columns": self.space.names, "means": self.means.tolist()}


def _subclasses(points: Floats, data: Dataset, settings: SubclassSettings, progress: Progress) -> Ints:
    """Numbered class by class."""
    classes, within = len(data.schema.classes), np.empty(len(data), np.intp)
    if name := settings.subclass_column:
        within = np.unique(data.table.column(name).values[data.rows], return_inverse=True)[1]
    else:
        random = np.random.default_rng(data.seed)
        for place, members in enumerate(by_class(points, data.y, classes)):
            own = part(progress, place / classes, (place + 1) / classes)
            within[data.y == place] = k_means(members, settings.subclasses, random, own)
    groups, group = np.unique(data.y * len(data) + within, return_inverse=True)
    if name and len(groups) > MOST_CLASSES:
        raise DataError(
            message("“{name}” makes {n} sub-classes, which is too many.", name=name, n=len(groups)),
            message("Choose a column with few values, or k-means."),
        )
    return group


NEAREST_MEAN = NearestMean.entry(
    "nearest-mean",
    message("Nearest mean"),
    message("A case goes to the class whose mean is nearest."),
    MeanSettings(),
    MeanSettings(scaling="none"),
    primer=NEAREST_MEAN_PRIMER,
)
SUBCLASS_MEANS = NearestMean.entry(
    "subclass-means",
    message("Sub-class means"),
    message("Each class is divided into parts, and a case goes to the class of the nearest part’s mean."),
    SubclassSettings(),
    SubclassSettings(scaling="none"),
    primer=SUBCLASS_MEANS_PRIMER,
)
