from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Annotated

import numpy as np

from engine.arrays import FloatArray
from engine.data.column import ColumnKind, ColumnRole
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import message
from engine.models.common.case import Case, formula_blocks
from engine.models.common.contours import NO_SEGMENTS, polyline_segments
from engine.models.common.cosine import cosine_expr, normalise_columns, vector_norm
from engine.models.common.preprocessing_steps import PreprocessedCase, PreprocessingSteps
from engine.models.common.scoring_model import PreprocessedModel, StepBuilders
from engine.models.common.settings import find_class_index
from engine.models.common.step_parts import MAX_FORMULAS, lazy_grid, make_unpadded_result
from engine.models.rocchio.feedback import TERM_HEADING, RelevanceFeedback
from engine.models.rocchio.help import ROCCHIO_HELP
from engine.models.rocchio.settings import RocchioSettings
from engine.models.rocchio.tfidf import TfidfWeighting
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.decision_grid import DecisionGrid
from engine.preprocessing.preprocessor import Preprocessor
from engine.progress import Progress
from engine.saved_arrays import Arrays, Saved
from engine.working.expr import Difference, Expr, Largest, Number, Product, Ratio, Reduction, Result, Vector
from engine.working.notation import TextRun, function_call, text_run, variable
from engine.working.overlays import CurvesOverlay, Overlay
from engine.working.step import Formula, Step, StepBlock, StepCell

_MOST_CELLS_WORKED_OUT = 600  # of the tf-idf table; a larger one's means are taken as given


@dataclass(frozen=True, eq=False, repr=False)
class Rocchio(PreprocessedModel):
    settings: RocchioSettings
    document_frequencies: Annotated[FloatArray, Saved("frequencies")]
    means: Annotated[
        FloatArray, Saved("means")
    ]  # of a class's own rows and of the others, each classes × terms

    @classmethod
    def fit_preprocessor(cls, data: Dataset, settings: RocchioSettings) -> Preprocessor:
        return super().fit_preprocessor(data, settings).with_zero_fill()

    @classmethod
    def scaling_for(cls, settings: RocchioSettings) -> str:
        return "none"

    @classmethod
    def fit_arrays(
        cls, space: Preprocessor, data: Dataset, settings: RocchioSettings, progress: Progress
    ) -> Arrays:
        if settings.feedback != "none":
            _check_feedback(data, settings)
        counts, members = space.transform(data.x), np.eye(len(data.schema.classes))[data.y]
        frequencies = (counts > 0).sum(axis=1, dtype=np.float64)
        vectors = TfidfWeighting(data, space, settings, frequencies).transform(counts)
        means = [(vectors @ (rows / rows.sum(axis=0).clip(1))).T for rows in (members, 1 - members)]
        return {"frequencies": frequencies, "means": np.array(means)}

    @cached_property
    def tfidf(self) -> TfidfWeighting:
        return TfidfWeighting(self.data, self.preprocessor, self.settings, self.document_frequencies)

    @cached_property
    def centroids(self) -> FloatArray:
        return (self.settings.beta * self.means[0] - self.settings.gamma * self.means[1]).clip(0)

    @cached_property
    def feedback(self) -> RelevanceFeedback | None:
        return None if self.settings.feedback == "none" else RelevanceFeedback(self.tfidf)

    @property
    def has_probabilities(self) -> bool:
        return False

    def scores(self, x: FloatArray) -> FloatArray:
        return normalise_columns(self.centroids.T).T @ normalise_columns(
            self.tfidf.weights(self.preprocessor.transform(x))
        )

    def overlays(self) -> tuple[Overlay, ...]:
        def ray(place: int, plane: DecisionGrid) -> FloatArray:
            both = [
                term
                for axis in (plane.x_feature, plane.y_feature)
                if (term := self.preprocessor.find_dimension(axis)) is not None
            ]
            if (
                len(both) < 2
                or not (idf := self.tfidf.idf[both]).all()
                or not self.centroids[place, both].any()
            ):
                return NO_SEGMENTS
            direction = normalise_columns((self.centroids[place, both] / idf)[:, None])
            return polyline_segments(direction * [0, np.hypot(plane.xs[-1], plane.ys[-1])])

        meaning = message("Each line points the way of a class’s centroid.")
        return tuple(
            CurvesOverlay(partial(ray, place), meaning, place, is_bold=True)
            for place in range(len(self.classes))
        )

    def training_steps(self) -> StepBuilders:
        return [
            self._idf_step,
            self._table_step,
            self._centroids_step,
            *(self.feedback.steps() if self.feedback else ()),
        ]

    def _idf_step(self) -> Step:
        weighting = self.tfidf
        blocks: tuple[StepBlock, ...] = (
            message("Each row is a document, and each column counts a term."),
            *PreprocessingSteps(self.data, self.preprocessor).preprocessing_notes(),
            message(
                "A term that few of the {n} training rows have weighs more. df is how many have it.",
                n=len(self.data),
            ),
            Formula(weighting.idf_result(0)),
            lazy_grid(
                [TERM_HEADING, "df", "idf"],
                len(self.preprocessor),
                lambda term: [
                    self.preprocessor.dimension_name(term),
                    weighting.document_frequency_result(term),
                    weighting.idf_result(term),
                ],
            ),
        )
        return Step(message("Inverse document frequencies"), blocks)

    def _counts(self, row: int) -> Vector:
        return Vector(f"counts{row}", (), self.training_points[:, row], is_data=True)

    def _document(self, row: int) -> Vector:
        return self.tfidf.document_vector(f"row{row}", "d", self._counts(row))

    def _table_step(self) -> Step:
        shown = min(len(self.data), MAX_FORMULAS)
        documents, first = (
            list(map(self._document, range(shown))),
            self.tfidf.weight_vector("row0", self._counts(0)),
        )
        terms = np.flatnonzero(self.training_points[:, :shown].any(axis=1)).tolist() or [0]
        labels, term = self.data.table.row_labels(self.data.rows[:shown].tolist()), int(first.values.argmax())
        unit: list[StepBlock] = [
            message("Each row’s vector is then divided by its length."),
            Formula(vector_norm(first)),
            Formula(documents[0].element(term)),
        ]
        blocks: tuple[StepBlock, ...] = (
            message(
                "A term’s weight in a row is its frequency tf times its idf. In row {row}:", row=labels[0]
            ),
            Formula(first.element(term)),
            *(unit if self.settings.unit_length else []),
            lazy_grid(
                [TERM_HEADING, *labels],
                len(terms),
                lambda at: [
                    self.preprocessor.dimension_name(terms[at]),
                    *(each.element(terms[at]) for each in documents),
                ],
            ),
            *[message("These are the first {n} of {rows} rows.", n=shown, rows=len(self.data))]
            * (shown < len(self.data)),
        )
        return Step(message("The tf-idf table"), blocks, rows=self.data.rows[:shown])

    def _centroids_step(self) -> Step:
        settings, document = self.settings, cache(self._document)

        def mean(side: int, place: int, term: int) -> Result:
            key, average = f"mean{side}/{place}/{term}", Number(float(self.means[side, place, term]))
            if self.training_points.size > _MOST_CELLS_WORKED_OUT:
                return Result(key, (variable("mr"[side]),), average)
            rows = np.flatnonzero((self.data.y == place) != side).tolist()
            values = Vector.from_results(
                f"{key}/rows", (variable("d", "i"),), [document(row).element(term) for row in rows]
            )
            return Result(
                key,
                (variable("mr"[side]),),
                Ratio(
                    Reduction(values),
                    make_unpadded_result(f"rows{side}/{place}", (variable("n"),), len(rows)),
                ),
            )

        def centroid(place: int, term: int) -> Result:
            own: Expr = Product(
                make_unpadded_result("beta", (variable("β"),), settings.beta), mean(0, place, term)
            )
            if settings.gamma:
                own = Largest(
                    (
                        Number(0),
                        Difference(
                            own,
                            Product(
                                make_unpadded_result("gamma", (variable("γ"),), settings.gamma),
                                mean(1, place, term),
                            ),
                        ),
                    )
                )
            return Result(
                f"centroid{place}/{term}",
                function_call(
                    "c", text_run(f"{self.classes[place]}, {self.preprocessor.dimension_name(term)}")
                ),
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
                [TERM_HEADING, *self.classes],
                len(self.preprocessor),
                lambda at: [
                    self.preprocessor.dimension_name(at),
                    *(centroid(place, at) for place in range(len(self.classes))),
                ],
            ),
        )
        return Step(message("The centroids"), blocks, overlays=self.overlays())

    def prediction_steps(self, case: Case) -> StepBuilders:
        point = PreprocessedCase(case, self.preprocessor)
        vector = self.tfidf.document_vector("case", "x", point.vector)
        return [partial(self._case_step, point, vector), partial(self._answer_step, case, vector)]

    def _case_step(self, point: PreprocessedCase, vector: Vector) -> Step:
        terms = [
            term for term in point.shown_dimensions if point.case.for_spreadsheet or point.values[term]
        ] or [0]

        def line(at: int) -> list[StepCell]:
            term = terms[at]
            return [
                self.preprocessor.dimension_name(term),
                point.vector.element(term),
                self.tfidf.idf_result(term),
                vector.element(term),
            ]

        blocks = (
            message(
                "The case becomes a tf-idf vector, just as the training rows did. "
                "A blank or a new value counts as 0."
            ),
            *point.case.unless_spreadsheet(*point.case.missing_and_unseen_notes()),
            lazy_grid([TERM_HEADING, message("Count"), "idf", message("Weight")], len(terms), line),
        )
        return Step(message("The case"), blocks)

    def _answer_step(self, case: Case, vector: Vector) -> Step:
        scores = [
            Result(
                f"score{place}",
                (TextRun("cos"), *function_call("c", text_run(name))[1:]),
                cosine_expr(vector, Vector(f"centroid{place}", (variable("c", "i"),), centroid)),
            )
            for place, (name, centroid) in enumerate(zip(self.classes, self.centroids, strict=True))
        ]
        rule = message(
            "A class’s score is the cosine of the angle between the case and its centroid. The greatest wins."
        )
        return case.classification_step(
            [rule, *formula_blocks(scores), case.class_table(scores, (message("Cosine"), scores))],
            scores,
            marks=self.overlays(),
        )

    def to_json(self) -> dict[str, object]:
        return {
            "columns": self.preprocessor.dimension_names,
            "idf": self.tfidf.idf.tolist(),
            "centroids": self.centroids.tolist(),
        }


def _check_feedback(data: Dataset, settings: RocchioSettings) -> None:
    if settings.relevant:
        find_class_index(data, settings.relevant)
    if (settings.query_row or 0) > len(data.table):
        raise DataError(
            message("The table has no row {row}.", row=str(settings.query_row)),
            message("Choose a query row from 1 to {last}.", last=len(data.table)),
        )


def _objection(table: Table) -> DataError | None:
    """Counts of terms are never negative, and most terms are missing from some row."""
    inputs = table.columns_with_role(ColumnRole.INPUT)
    numbers = [column for column in inputs if column.kind.is_numeric]
    negative = [column for column in numbers if (column.values < 0).any()]
    measured = [column for column in numbers if (column.values > 0).all()]
    if negative or (
        2 * len(measured) > len(numbers) and not any(column.kind is ColumnKind.TEXT for column in inputs)
    ):
        return DataError(
            message(
                "Rocchio is for texts and counts of terms, and “{name}” holds measurements.",
                name=(negative or measured)[0].name,
            ),
            message("Use nearest mean, its counterpart for measurements."),
        )
    return None


ROCCHIO = Rocchio.build_method(
    "rocchio",
    message("Rocchio"),
    message("For texts: a case goes to the class whose tf-idf centroid points most nearly its way."),
    RocchioSettings(),
    RocchioSettings(),
    presets={"negative": (message("With negative examples"), RocchioSettings(beta=0.75, gamma=0.15))},
    check_data=_objection,
    help=ROCCHIO_HELP,
)
