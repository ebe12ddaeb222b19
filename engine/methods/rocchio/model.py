from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Annotated

import numpy as np

from engine.arrays import Floats
from engine.errors import DataError
from engine.features.dataset import Dataset
from engine.features.plane import Plane
from engine.features.space import Space
from engine.messages import message
from engine.methods.common.angles import cosine, length_of, unit_length
from engine.methods.common.case import Case, formulas
from engine.methods.common.curves import NO_PIECES, pieces_of
from engine.methods.common.model import SpaceModel, Steps
from engine.methods.common.placing import Placing, Point
from engine.methods.common.settings import class_named
from engine.methods.common.sums import MOST_FORMULAS, datum, lazy_grid
from engine.methods.rocchio.feedback import TERM, Feedback
from engine.methods.rocchio.primers import ROCCHIO_PRIMER
from engine.methods.rocchio.settings import RocchioSettings
from engine.methods.rocchio.weighting import Weighting
from engine.progress import Progress
from engine.saved_arrays import Arrays, Saved
from engine.table.column import Kind, Role
from engine.table.table import Table
from engine.working.expr import Difference, Expr, Largest, Number, Over, Product, Ratio, Result, Vector
from engine.working.marks import Lines, Mark
from engine.working.notation import Run, call, variable, words
from engine.working.step import Block, Cell, Formula, Step

_MOST_CELLS_WORKED_OUT = 600  # of the tf-idf table; a larger one's means are taken as given


@dataclass(frozen=True, eq=False, repr=False)
class Rocchio(SpaceModel):
    settings: RocchioSettings
    frequencies: Annotated[Floats, Saved("frequencies")]
    means: Annotated[Floats, Saved("means")]  # of a class's own rows and of the others, each classes × terms

    @classmethod
    def space_for(cls, data: Dataset, settings: RocchioSettings) -> Space:
        return super().space_for(data, settings).with_empty_gaps()

    @classmethod
    def scaling_for(cls, settings: RocchioSettings) -> str:
        return "none"

    @classmethod
    def learn(cls, space: Space, data: Dataset, settings: RocchioSettings, progress: Progress) -> Arrays:
        if settings.feedback != "none":
            _check_feedback(data, settings)
        counts, members = space.points(data.x), np.eye(len(data.schema.classes))[data.y]
        frequencies = (counts > 0).sum(axis=1, dtype=np.float64)
        vectors = Weighting(data, space, settings, frequencies).vectors(counts)
        means = [(vectors @ (rows / rows.sum(axis=0).clip(1))).T for rows in (members, 1 - members)]
        return {"frequencies": frequencies, "means": np.array(means)}

    @cached_property
    def weighting(self) -> Weighting:
        return Weighting(self.data, self.space, self.settings, self.frequencies)

    @cached_property
    def centroids(self) -> Floats:
        return (self.settings.beta * self.means[0] - self.settings.gamma * self.means[1]).clip(0)

    @cached_property
    def feedback(self) -> Feedback | None:
        return None if self.settings.feedback == "none" else Feedback(self.weighting)

    @property
    def has_probabilities(self) -> bool:
        return False

    def scores(self, x: Floats) -> Floats:
        return unit_length(self.centroids.T).T @ unit_length(self.weighting.weights(self.space.points(x)))

    def overlays(self) -> tuple[Mark, ...]:
        def ray(place: int, plane: Plane) -> Floats:
            both = [
                term
                for axis in (plane.across, plane.up)
                if (term := self.space.dimension_of(axis)) is not None
            ]
            if (
                len(both) < 2
                or not (idf := self.weighting.idf[both]).all()
                or not self.centroids[place, both].any()
            ):
                return NO_PIECES
            direction = unit_length((self.centroids[place, both] / idf)[:, None])
            return pieces_of(direction * [0, np.hypot(plane.xs[-1], plane.ys[-1])])

        meaning = message("Each line points the way of a class’s centroid.")
        return tuple(
            Lines(partial(ray, place), meaning, place, is_bold=True) for place in range(len(self.classes))
        )

    def training_steps(self) -> Steps:
        return [
            self._idf_step,
            self._table_step,
            self._centroids_step,
            *(self.feedback.steps() if self.feedback else ()),
        ]

    def _idf_step(self) -> Step:
        weighting = self.weighting
        blocks: tuple[Block, ...] = (
            message("Each row is a document, and each column counts a term."),
            *Placing(self.data, self.space).changes(),
            message(
                "A term that few of the {n} training rows have weighs more. df is how many have it.",
                n=len(self.data),
            ),
            Formula(weighting.idf_of(0)),
            lazy_grid(
                [TERM, "df", "idf"],
                len(self.space),
                lambda term: [self.space.name(term), weighting.frequency(term), weighting.idf_of(term)],
            ),
        )
        return Step(message("Inverse document frequencies"), blocks)

    def _counts(self, row: int) -> Vector:
        return Vector(f"counts{row}", (), self.points[:, row], is_data=True)

    def _document(self, row: int) -> Vector:
        return self.weighting.vector(f"row{row}", "d", self._counts(row))

    def _table_step(self) -> Step:
        shown = min(len(self.data), MOST_FORMULAS)
        documents, first = (
            list(map(self._document, range(shown))),
            self.weighting.weight_vector("row0", self._counts(0)),
        )
        terms = np.flatnonzero(self.points[:, :shown].any(axis=1)).tolist() or [0]
        labels, term = self.data.table.row_labels(self.data.rows[:shown].tolist()), int(first.values.argmax())
        unit: list[Block] = [
            message("Each row’s vector is then divided by its length."),
            Formula(length_of(first)),
            Formula(documents[0].element(term)),
        ]
        blocks: tuple[Block, ...] = (
            message(
                "A term’s weight in a row is its frequency tf times its idf. In row {row}:", row=labels[0]
            ),
            Formula(first.element(term)),
            *(unit if self.settings.unit_length else []),
            lazy_grid(
                [TERM, *labels],
                len(terms),
                lambda at: [self.space.name(terms[at]), *(each.element(terms[at]) for each in documents)],
            ),
            *[message("These are the first {n} of {rows} rows.", n=shown, rows=len(self.data))]
            * (shown < len(self.data)),
        )
        return Step(message("The tf-idf table"), blocks, rows=self.data.rows[:shown])

    def _centroids_step(self) -> Step:
        settings, document = self.settings, cache(self._document)

        def mean(side: int, place: int, term: int) -> Result:
            key, average = f"mean{side}/{place}/{term}", Number(float(self.means[side, place, term]))
            if self.points.size > _MOST_CELLS_WORKED_OUT:
                return Result(key, (variable("mr"[side]),), average)
            rows = np.flatnonzero((self.data.y == place) != side).tolist()
            values = Vector.of(
                f"{key}/rows", (variable("d", "i"),), [document(row).element(term) for row in rows]
            )
            return Result(
                key,
                (variable("mr"[side]),),
                Ratio(Over(values), datum(f"rows{side}/{place}", (variable("n"),), len(rows))),
            )

        def centroid(place: int, term: int) -> Result:
            own: Expr = Product(datum("beta", (variable("β"),), settings.beta), mean(0, place, term))
            if settings.gamma:
                own = Largest(
                    (
                        Number(0),
                        Difference(
                            own,
                            Product(datum("gamma", (variable("γ"),), settings.gamma), mean(1, place, term)),
                        ),
                    )
                )
            return Result(
                f"centroid{place}/{term}",
                call("c", words(f"{self.classes[place]}, {self.space.name(term)}")),
                own,
            )

        term = int(self.centroids[0].argmax())
        blocks = (
            message(
                "A centroid is β times the mean m of the class’s rows, less γ times the mean r of the rest. "
                "A negative weight becomes 0."
            )
            if settings.gamma
            else message("A centroid is β times the mean m of the class’s rows."),
            Formula(mean(0, 0, term)),
            Formula(centroid(0, term)),
            lazy_grid(
                [TERM, *self.classes],
                len(self.space),
                lambda at: [
                    self.space.name(at),
                    *(centroid(place, at) for place in range(len(self.classes))),
                ],
            ),
        )
        return Step(message("The centroids"), blocks, marks=self.overlays())

    def prediction_steps(self, case: Case) -> Steps:
        point = Point(case, self.space)
        vector = self.weighting.vector("case", "x", point.vector)
        return [partial(self._case_step, point, vector), partial(self._answer_step, case, vector)]

    def _case_step(self, point: Point, vector: Vector) -> Step:
        terms = [term for term in point.dimensions if point.case.is_live or point.values[term]] or [0]

        def line(at: int) -> list[Cell]:
            term = terms[at]
            return [
                self.space.name(term),
                point.vector.element(term),
                self.weighting.idf_of(term),
                vector.element(term),
            ]

        blocks = (
            message(
                "The case becomes a tf-idf vector, just as the training rows did. "
                "A blank or a new value counts as 0."
            ),
            *point.case.aside(*point.case.oddities()),
            lazy_grid([TERM, message("Count"), "idf", message("Weight")], len(terms), line),
        )
        return Step(message("The case"), blocks)

    def _answer_step(self, case: Case, vector: Vector) -> Step:
        scores = [
            Result(
                f"score{place}",
                (Run("cos"), *call("c", words(name))[1:]),
                cosine(vector, Vector(f"centroid{place}", (variable("c", "i"),), centroid)),
            )
            for place, (name, centroid) in enumerate(zip(self.classes, self.centroids, strict=True))
        ]
        rule = message(
            "A class’s score is the cosine of the angle between the case and its centroid. The greatest wins."
        )
        return case.conclusion(
            [rule, *formulas(scores), case.class_table(scores, (message("Cosine"), scores))],
            scores,
            marks=self.overlays(),
        )

    def to_json(self) -> dict[str, object]:
        return {
            "columns": self.space.names,
            "idf": self.weighting.idf.tolist(),
            "centroids": self.centroids.tolist(),
        }


def _check_feedback(data: Dataset, settings: RocchioSettings) -> None:
    if settings.relevant:
        class_named(data, settings.relevant)
    if (settings.query_row or 0) > len(data.table):
        raise DataError(
            message("The table has no row {row}.", row=str(settings.query_row)),
            message("Choose a query row from 1 to {last}.", last=len(data.table)),
        )


def _objection(table: Table) -> DataError | None:
    """Counts of terms are never negative, and most terms are missing from some row."""
    inputs = table.with_role_of(Role.INPUT)
    numbers = [column for column in inputs if column.kind.is_ordered]
    negative = [column for column in numbers if (column.values < 0).any()]
    measured = [column for column in numbers if (column.values > 0).all()]
    if negative or (
        2 * len(measured) > len(numbers) and not any(column.kind is Kind.TEXT for column in inputs)
    ):
        return DataError(
            message(
                "Rocchio is for texts and counts of terms, and “{name}” holds measurements.",
                name=(negative or measured)[0].name,
            ),
            message("Use nearest mean, its counterpart for measurements."),
        )
    return None


ROCCHIO = Rocchio.entry(
    "rocchio",
    message("Rocchio"),
    message("For texts: a case goes to the class whose tf-idf centroid points most nearly its way."),
    RocchioSettings(),
    RocchioSettings(),
    presets={"negative": (message("With negative examples"), RocchioSettings(beta=0.75, gamma=0.15))},
    objector=_objection,
    primer=ROCCHIO_PRIMER,
)
